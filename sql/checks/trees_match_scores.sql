-- The last merge of each tree is at the cluster's lowest score.
select cluster_id
from (select cluster_id, min(qs_score) as root from linkage group by all)
join (select cluster_id, min(qs_global) as lowest from qs_scores group by all) using (cluster_id)
left join cluster_spreads using (cluster_id)
where root <> lowest or lowest_score is distinct from lowest;
