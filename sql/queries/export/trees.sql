-- The trees of the clusters in $ids. The leaves are in the order of the dendrogram, and the merges in theirs.
select
    cluster_id,
    list_prepend(arg_min(assembly_a, position), list(assembly_b order by position)) as leaves,
    list(position order by step) as positions,
    list(qs_score order by step) as scores,
    list(left_size order by step) as left_sizes,
    list(right_size order by step) as right_sizes
from linkage
where cluster_id in (select unnest($ids))
group by cluster_id
order by cluster_id;
