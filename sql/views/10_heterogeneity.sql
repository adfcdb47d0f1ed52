create or replace macro heterogeneity(t) as table
with cuts as (
    select cluster_id, 1 + count(*) filter (qs_score < t) as parts
    from linkage
    group by cluster_id
),
shares as (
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
        avg((coalesce(parts > 1, false) or oligomer_count between 1 and assembly_count - 1)::integer)
            as with_monomers_fraction
    from clusters
    left join cuts using (cluster_id)
    left join cluster_spreads using (cluster_id)
    where assembly_count > 1
)
select t::double as threshold, * from shares;

comment on macro table heterogeneity is 'One row: of the sequence_clusters with two or more oligomers, how many are heterogeneous (split into several QS clusters at threshold t), their fraction, and the shares with 1, 2, 3, 4, and 5 or more QS clusters. Then the number of clusters and the fraction for three variants. author: among author-determined assemblies alone. between_entries: two entries have no pair of oligomers that scores t. with_monomers: over clusters with two or more assemblies, the monomers being one QS cluster of their own.';
