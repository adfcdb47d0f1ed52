-- One row per distinct stretch of a chain that is of one of the accessions in $ids, with the changes that undo its engineering.
with stretches as materialized (
    select entry_id, chain_id, accession, isoform, chain_start, chain_end, uniprot_start, uniprot_end
    from chain_proteins
    where accession in (select unnest($ids))
),
changes as (
    select entry_id, chain_id, accession, list_sort(list({position: position, original: original})) as substitutions
    from mutations
    where accession in (select unnest($ids)) and kind = 'substitution' and length(original) = 1
    group by all
)
select
    accession,
    isoform,
    sequence,
    chain_start,
    chain_end,
    uniprot_start,
    uniprot_end,
    coalesce(substitutions, []) as substitutions,
    count(distinct entry_id) as entries
from stretches
join chains using (entry_id, chain_id)
join sequences using (sequence_id)
left join changes using (entry_id, chain_id, accession)
group by all
order by all;
