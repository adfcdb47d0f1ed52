-- The sequence clusters whose assemblies support the most states, with their QS clusters of oligomers at $threshold.
-- Only $entry_ids count, unless that is null.
with chosen as (
    select unnest(coalesce($entry_ids::varchar[], (select list(entry_id) from entries))) as entry_id
),
supported as (
    select cluster_id, count(distinct state_id) as supported_states
    from state_support
    semi join chosen using (entry_id)
    join assemblies using (assembly_id)
    group by cluster_id
    having supported_states > 1
)
select
    cluster_id,
    name,
    count(distinct qs_cluster) filter (chain_count > 1) as qs_clusters,
    count(distinct entry_id) as entries,
    count(*) filter (chain_count > 1) as oligomers,
    string_agg(distinct stoichiometry, ' ' order by stoichiometry) as stoichiometries,
    string_agg(distinct composition, ', ' order by composition) as compositions,
    supported_states
from qs_clusters($threshold)
join assemblies using (assembly_id, cluster_id)
join clusters using (cluster_id)
join supported using (cluster_id)
semi join chosen using (entry_id)
group by cluster_id, name, supported_states
order by supported_states desc, entries desc, cluster_id
limit 20;
