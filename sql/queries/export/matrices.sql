-- The scores of the clusters in $ids, by the places of the two assemblies among the leaves of the tree.
with leaves as (
    select assembly_b as assembly_id, position from linkage where cluster_id in (select unnest($ids))
)
select
    cluster_id,
    list(coalesce(a.position, 0)) as rows,
    list(coalesce(b.position, 0)) as columns,
    list(qs_global) as scores
from qs_scores
left join leaves as a on a.assembly_id = assembly_a
left join leaves as b on b.assembly_id = assembly_b
where cluster_id in (select unnest($ids))
group by cluster_id;
