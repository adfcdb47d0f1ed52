-- The assemblies in which a protein or a peptide has one of the sequences in $ids, with the verdicts on them.
-- Each table is narrowed by entry_id before it is joined, since a join on two keys, or a left join, would read it whole.
with hit as materialized (
    select entry_id, chain_index, sequence_id, kind from chains where sequence_id in (select unnest($ids))
),
-- DuckDB takes an unnested list for short, and so hands its ids to the tables.
ids as materialized (
    select unnest(list(distinct entry_id)) from hit
),
matched as (
    select
        assembly_id,
        entry_id,
        list_distinct(list(sequence_id) filter (chain_type is not null)) as protein_ids,
        list_distinct(list(sequence_id) filter (kind = 'peptide')) as peptide_ids
    from hit
    join (from assembly_chains where entry_id in (from ids)) using (entry_id, chain_index)
    where chain_type is not null or kind = 'peptide'
    group by all
),
best as (
    select entry_id, assembly_id as best_assembly_id, chain_count as best_chain_count, confidence
    from best_assemblies
    where entry_id in (from ids) and chain_count is not null
),
-- As in doubtful_assemblies, which would sort them all first.
doubts as (
    select assembly_id, 1 - probability as doubt from judging.assembly_verdicts where entry_id in (from ids)
)
select
    assembly_id,
    entry_id,
    protein_ids,
    peptide_ids,
    cluster_id,
    chain_count as assembly_chain_count,
    peptide_count + nucleic_acid_count > 0 as has_other_polymers,
    stoichiometry as assembly_stoichiometry,
    composition as assembly_composition,
    symmetry,
    pseudo_symmetry,
    is_author,
    trace_count = 0 as has_vote,
    assembly_id is not distinct from best_assembly_id as is_best,
    doubt,
    -- The best assembly, if it is none of those deposited.
    case when best_assembly_id is null then best_chain_count end as lattice_chain_count,
    case when best_assembly_id is null then confidence end as lattice_confidence,
    crystal_form,
    method,
    resolution,
    release_date,
    title
from matched
join (from assemblies where entry_id in (from ids)) using (assembly_id, entry_id)
join (from entries where entry_id in (from ids)) using (entry_id)
left join best using (entry_id)
left join doubts using (assembly_id)
where cluster_id is not null -- as it is in an obsolete entry
order by assembly_id;
