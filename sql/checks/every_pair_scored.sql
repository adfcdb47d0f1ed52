-- A cluster of n oligomers has n(n - 1)/2 scores and n - 1 merges.
select cluster_id
from (select cluster_id, count(*) as n from assemblies where chain_count > 1 and cluster_id is not null group by all)
full join (select cluster_id, count(*) as scores from qs_scores group by all) using (cluster_id)
full join (select cluster_id, count(*) as merges from linkage group by all) using (cluster_id)
where coalesce(scores, 0) is distinct from n * (n - 1) // 2 or coalesce(merges, 0) is distinct from n - 1;
