-- Of the selected assemblies, one for each QS cluster at $threshold: whole, its entry's best, author-determined, and
-- best resolved.
create temporary table representatives as
select
    assembly_id,
    entry_id,
    cluster_id,
    qs_cluster,
    count(*) over members as represents,
    stoichiometry,
    resolution,
    composition
from qs_clusters($threshold)
join selected_assemblies using (assembly_id)
join assemblies using (assembly_id, cluster_id)
join entries using (entry_id)
left join (select assembly_id, true as is_best from best_assemblies) using (assembly_id)
window members as (partition by cluster_id, qs_cluster)
qualify row_number() over (
    members order by trace_count > 0, is_best nulls last, is_author desc, resolution nulls last, assembly_id
) = 1
order by assembly_id;
