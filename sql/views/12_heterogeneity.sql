create or replace macro build.heterogeneity_shares(t, cluster_rows, supported_counts) as table
with shares as (
    select
        count(parts) as sequence_clusters,
        count(*) filter (parts > 1) as heterogeneous,
        avg((parts > 1)::integer) as fraction,
        avg((parts = 1)::integer) as share_1,
        avg((parts = 2)::integer) as share_2,
        avg((parts = 3)::integer) as share_3,
        avg((parts = 4)::integer) as share_4,
        avg((parts > 4)::integer) as share_5_or_more,
        count(lowest_author_score) as author_clusters,
        avg((lowest_author_score < t)::integer) as author_fraction,
        count(lowest_entry_score) as between_entries_clusters,
        avg((lowest_entry_score < t)::integer) as between_entries_fraction,
        count(*) as with_monomers_clusters,
        avg((coalesce(parts > 1, false) or is_partly_monomers)::integer) as with_monomers_fraction
    from (select unnest(cluster_rows, recursive := true))
),
supported as (
    select
        count(*) as complexes,
        count(*) filter (state_count > 1) as multistate_complexes,
        avg((state_count > 1)::integer) as supported_fraction
    from (select unnest(supported_counts) as state_count)
)
select t::double as threshold, * from shares, supported;

comment on macro table build.heterogeneity_shares is 'The row of heterogeneity, from a list of sequence clusters and one of complexes'' numbers of supported states.';

create or replace macro heterogeneity(t) as table
with cuts as (
    select cluster_id, 1 + count(*) filter (qs_score < t) as parts
    from linkage
    group by cluster_id
),
compared as (
    select parts, lowest_author_score, lowest_entry_score, oligomer_count between 1 and assembly_count - 1 as is_partly_monomers
    from clusters
    left join cuts using (cluster_id)
    left join cluster_spreads using (cluster_id)
    where assembly_count > 1
)
from build.heterogeneity_shares(
    t,
    (select list(compared) from compared),
    (select list(supported_state_count) from complexes where supporting_entry_count > 1)
);

comment on macro table heterogeneity is 'One row: of the sequence_clusters with two or more oligomers, how many are heterogeneous (split into several QS clusters at threshold t), their fraction, and the shares with 1, 2, 3, 4, and 5 or more QS clusters. Then the number of clusters and the fraction for three variants. author: among author-determined assemblies alone. between_entries: two entries have no pair of oligomers that scores t. with_monomers: over clusters with two or more assemblies, the monomers being one QS cluster of their own. Last, whatever t is: of the complexes that two or more entries support, the multistate_complexes with two or more supported states, and their supported_fraction.';

create or replace macro heterogeneity_of(t, entry_ids) as table
with own as materialized (
    select assembly_id, entry_id, cluster_id, qs_cluster, is_author
    from qs_clusters_of(t, entry_ids)
    join assemblies using (assembly_id, cluster_id)
),
cuts as materialized (
    select
        cluster_id,
        case when count(*) filter (qs_cluster > 0) > 1 then max(qs_cluster) end as parts,
        min(qs_cluster) = 0 and max(qs_cluster) > 0 as is_partly_monomers,
        count(*) filter (qs_cluster > 0 and is_author) > 1 as has_authors,
        min(entry_id) filter (qs_cluster > 0) < max(entry_id) filter (qs_cluster > 0) as has_entries
    from own
    group by cluster_id
    having count(*) > 1
),
-- The shares ask only whether a lowest score is under t, and such scores lie only in clusters that are split.
divided as materialized (
    select
        assembly_id,
        cluster_id,
        is_author,
        dense_rank() over (order by cluster_id, entry_id)::integer as entry,
        count(*) over (partition by cluster_id, entry_id)::integer as size
    from own
    where qs_cluster > 0 and cluster_id in (select cluster_id from cuts where parts > 1)
),
entry_pairs as (
    select
        least(one.entry, other.entry) as entry_a,
        greatest(one.entry, other.entry) as entry_b,
        min(case when one.is_author and other.is_author then qs_global end) as lowest_author,
        case when entry_a <> entry_b and count(*) = min(one.size * other.size) then max(qs_global) end as highest
    from qs_scores
    join divided as one on one.assembly_id = assembly_a
    join divided as other on other.assembly_id = assembly_b
    where qs_global < t
    group by entry_a, entry_b
),
spreads as (
    select cluster_id, min(lowest_author) as of_authors, min(highest) as of_entries
    from entry_pairs
    join (select distinct cluster_id, entry as entry_a from divided) using (entry_a)
    group by cluster_id
),
compared as (
    select
        parts,
        case when has_authors then coalesce(of_authors, 1) end as lowest_author_score,
        case when has_entries then coalesce(of_entries, 1) end as lowest_entry_score,
        is_partly_monomers
    from cuts
    left join spreads using (cluster_id)
),
counted as (
    select count(distinct state_id) as supported_state_count
    from state_support
    where entry_id in (select unnest(entry_ids::varchar[]))
    group by complex_id
    having count(*) > 1
)
from build.heterogeneity_shares(t, (select list(compared) from compared), (select list(supported_state_count) from counted));

comment on macro table heterogeneity_of is 'The same as heterogeneity(t) for a list of entries, with the linkage redone on them and only their own support counted.';
