-- The experimental methods, the commonest first.
select method from entries where method is not null and method not like '%;%' group by method order by count(*) desc, method;
