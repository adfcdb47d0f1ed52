-- One row per stage that failed on something: how many items, and the first reason.
select stage, count(distinct item) as items, min(source || ': ' || reason) as example
from build.failures
group by stage
order by stage;
