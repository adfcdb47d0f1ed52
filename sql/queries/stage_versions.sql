-- One row per stage: the methods that made its stored results.
select stage, string_agg(distinct version, ', ' order by version) as version
from build.items
group by stage
order by stage;
