-- What the last update merged and split, each under the name of one of its present parts.
with names as (
    select cluster_id as named_id, name from clusters
    union all
    select complex_id, name from complexes
    union all
    select state_id, name from states
)
select level, change, name, len(other_ids) as parts, entry_count, id, other_ids
from build.regroupings
left join names on named_id = if(change = 'merged', id, other_ids[1])
order by parts desc, level, change, id;
