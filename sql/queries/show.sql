-- The assemblies of entry $entry in cluster $cluster, then one example of each other QS cluster there at $threshold.
with members as (
    select *
    from (from qs_clusters($threshold) where cluster_id = $cluster)
    join (from assemblies where cluster_id = $cluster) using (assembly_id, cluster_id)
    join (select entry_id, title, method, resolution from entries) using (entry_id)
),
support as (
    select qs_cluster, count(distinct entry_id) as entries, bool_or(entry_id = $entry) as holds_entry
    from members
    group by qs_cluster
),
shown as (
    select *, entry_id = $entry as is_own
    from members
    left join support using (qs_cluster)
    qualify is_own
        or not holds_entry
        and row_number() over (partition by qs_cluster order by is_author desc, resolution, assembly_id) = 1
),
likeness as (
    select if(assembly_a in $own, assembly_b, assembly_a) as assembly_id, max(qs_global) as qs_to_entry
    from qs_scores
    where cluster_id = $cluster and (assembly_a in $own) <> (assembly_b in $own)
    group by all
)
select
    assembly_id,
    is_own,
    chain_count,
    oligomeric_state,
    stoichiometry,
    symmetry,
    is_author,
    is_software,
    cluster_id,
    qs_cluster,
    qs_cluster_size,
    entries as qs_cluster_entries,
    qs_to_entry,
    entry_id,
    method,
    resolution,
    title
from shown
left join likeness using (assembly_id)
order by is_own desc, if(is_own, assembly_index, -entries), assembly_id;
