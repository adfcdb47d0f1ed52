-- The assemblies $ids, as `show` has them.
select
    assembly_id,
    false as is_own,
    chain_count,
    oligomeric_state,
    stoichiometry,
    symmetry,
    is_author,
    is_software,
    cluster_id,
    qs_cluster,
    qs_cluster_size,
    count(distinct entry_id) over (partition by cluster_id, qs_cluster) as qs_cluster_entries,
    entry_id,
    method,
    resolution,
    title
from (from qs_clusters($threshold) where cluster_id in $clusters)
join assemblies using (assembly_id, cluster_id)
join entries using (entry_id)
qualify assembly_id in $ids
order by qs_cluster_entries desc, assembly_id;
