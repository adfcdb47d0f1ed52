-- Sums up the scores of the clusters in $clusters.
insert into cluster_spreads by name
with oligomers as (
    select assembly_id, is_author, dense_rank() over (order by entry_id)::integer as entry
    from assemblies
    where cluster_id in (select unnest($clusters))
),
entry_pairs as (
    select
        cluster_id,
        least(a.entry, b.entry) as first,
        greatest(a.entry, b.entry) as second,
        min(qs_global) as lowest,
        min(qs_global) filter (a.is_author and b.is_author) as lowest_author,
        max(qs_global) as highest
    from qs_scores
    join oligomers as a on a.assembly_id = assembly_a
    join oligomers as b on b.assembly_id = assembly_b
    where cluster_id in (select unnest($clusters))
    group by all
)
select
    cluster_id,
    content_hash,
    min(lowest) as lowest_score,
    min(lowest_author) as lowest_author_score,
    min(highest) filter (first <> second) as lowest_entry_score
from entry_pairs
join clusters using (cluster_id)
group by cluster_id, content_hash;
