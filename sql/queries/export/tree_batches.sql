-- The selected clusters that have a tree, in runs of about $pairs pairs of assemblies.
with sizes as (
    select cluster_id, sum(1000 + oligomer_count * oligomer_count::bigint) over (order by cluster_id) as pairs_so_far
    from clusters
    where oligomer_count > 1
        and cluster_id in (select cluster_id from assemblies join selected_assemblies using (assembly_id))
)
select list(cluster_id order by cluster_id)
from sizes
group by pairs_so_far // $pairs
order by 1;
