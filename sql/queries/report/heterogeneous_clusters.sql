-- The sequence clusters with the most QS clusters of oligomers at $threshold.
select
    cluster_id,
    name,
    count(distinct qs_cluster) as qs_clusters,
    count(distinct entry_id) as entries,
    count(*) as oligomers,
    string_agg(distinct stoichiometry, ' ' order by stoichiometry) as stoichiometries,
    string_agg(distinct composition, ', ' order by composition) as compositions
from qs_clusters($threshold)
join assemblies using (assembly_id, cluster_id)
join clusters using (cluster_id)
where chain_count > 1
group by cluster_id, name
having qs_clusters > 1
order by qs_clusters desc, entries desc, cluster_id
limit 20;
