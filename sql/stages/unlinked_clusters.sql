-- Deletes the trees that are out of date; then one row per sequence cluster that needs one.
delete from cluster_spreads
where not exists (
    from clusters
    where clusters.cluster_id = cluster_spreads.cluster_id and clusters.content_hash = cluster_spreads.content_hash
);

delete from linkage where cluster_id not in (select cluster_id from cluster_spreads);

select cluster_id, list_sort(list(assembly_id)) as assembly_ids
from assemblies
anti join cluster_spreads using (cluster_id)
where chain_count > 1
group by cluster_id
having count(*) > 1
order by cluster_id;
