-- One row per copy of a peptide or a nucleic acid in the assemblies in $ids.
with copies as materialized (
    select assembly_id, entry_id, copy_index, copy_id, chain_index
    from assembly_chains
    where assembly_id in (select unnest($ids)) and chain_type is null
),
others as materialized (
    select entry_id, chain_index, kind, sequence_id
    from chains
    where entry_id in (select unnest(list(distinct entry_id)) from copies) and kind in ('peptide', 'nucleic_acid')
)
select assembly_id, entry_id, copy_id, chain_index, kind, coalesce(sequence, '') as sequence, positions
from copies
join others using (entry_id, chain_index)
join (from coordinates where entry_id in (select unnest(list(distinct entry_id)) from others)) using (entry_id, chain_index)
left join (from sequences where sequence_id in (select unnest(list(distinct sequence_id)) from others)) using (sequence_id)
order by assembly_id, copy_index;
