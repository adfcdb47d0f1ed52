-- The sequence clusters of complex $complex, those with the most oligomers first.
select cluster_id, name, entry_count, oligomer_count
from clusters
where cluster_id in (select unnest(cluster_ids) from complexes where complex_id = $complex)
order by oligomer_count desc, cluster_id;
