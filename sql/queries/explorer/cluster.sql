-- One row: sequence cluster $cluster, and its complex.
select clusters.*, complex_id, complexes.name as complex
from clusters
left join (from complexes where $cluster in cluster_ids) as complexes on true
where cluster_id = $cluster;
