-- The stored scores of the clusters in $clusters, each assembly given as its index in `numbered`.
select a.number as first, b.number as second, qs_global
from qs_scores
join numbered as a on a.assembly_id = assembly_a
join numbered as b on b.assembly_id = assembly_b
where cluster_id in (select unnest($clusters))
order by first;
