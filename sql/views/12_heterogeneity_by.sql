create or replace macro heterogeneity_by(t, category, entry_ids := null) as table
with chosen as (
    select entry_id, release_date, method
    from entries
    where not is_obsolete and (entry_ids is null or entry_id in (select unnest(entry_ids::varchar[])))
),
organisms as (
    select taxon_id, first(organism order by entry_count desc, accession) filter (organism is not null) as organism
    from proteins
    group by taxon_id
),
labelled as (
    select
        entry_id,
        case category
            when 'year' then year(release_date)::varchar
            when 'method' then method
            when 'taxon' then null
            else error('heterogeneity_by groups by year, method or taxon')
        end as subset
    from chosen
    union
    select entry_id, concat(organism || ' ', '(', taxon_id, ')')
    from (select distinct entry_id, accession from chain_proteins where not is_fusion_partner and category = 'taxon')
    semi join chosen using (entry_id)
    join (select accession, taxon_id from proteins) using (accession)
    join organisms using (taxon_id)
),
oligomers as materialized (
    select assembly_id, cluster_id, subset, dense_rank() over (order by subset)::integer as number
    from assemblies
    join labelled using (entry_id)
    where chain_count > 1 and cluster_id is not null and subset is not null
),
-- Complete linkage splits a cluster exactly if some pair in it scores under the threshold.
unlike as (
    select distinct cluster_id, number, true as is_split
    from (
        select oligomers.cluster_id, number, assembly_b as assembly_id
        from qs_scores
        join oligomers on assembly_id = assembly_a
        where qs_global < t
    )
    semi join oligomers using (assembly_id, number)
),
of_clusters as (
    select subset, count(*) as compared, count(is_split) as split
    from (select subset, number, cluster_id from oligomers group by all having count(*) > 1)
    left join unlike using (number, cluster_id)
    group by subset
),
of_complexes as (
    select subset, count(*) as supported, count(*) filter (state_count > 1) as multistate
    from (
        select subset, count(distinct state_id) as state_count
        from state_support
        join labelled using (entry_id)
        group by subset, complex_id
        having count(*) > 1
    )
    group by subset
)
select
    t::double as threshold,
    subset,
    entries,
    coalesce(compared, 0) as sequence_clusters,
    coalesce(split, 0) as heterogeneous,
    split / compared as fraction,
    coalesce(supported, 0) as complexes,
    coalesce(multistate, 0) as multistate_complexes,
    multistate / supported as supported_fraction
from (select subset, count(*) as entries from labelled where subset is not null group by subset)
left join of_clusters using (subset)
left join of_complexes using (subset)
order by case when category = 'year' then 0 else -entries end, subset;

comment on macro table heterogeneity_by is 'One row per subset of a category: each year of release, method or taxon. Its entries, and the two main figures of heterogeneity(t) among those entries alone. entry_ids narrows it to a list of entries.';
