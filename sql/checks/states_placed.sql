-- Every assembly with a sequence cluster has one state, and a sequence cluster lies in one complex.
select assembly_id as id
from assemblies
left join (select assembly_id, state_id from assembly_states semi join states using (state_id, complex_id)) using (assembly_id)
where cluster_id is not null
group by assembly_id
having count(state_id) <> 1
union all
select cluster_id
from assemblies
join assembly_states using (assembly_id)
group by cluster_id
having count(distinct complex_id) > 1;
