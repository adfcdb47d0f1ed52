-- One row per copy of a peptide or a nucleic acid in the assemblies in $ids.
select assembly_id, entry_id, copy_id, chain_index, kind, coalesce(sequence, '') as sequence, positions
from assembly_chains
join chains using (entry_id, chain_index)
join coordinates using (entry_id, chain_index)
left join sequences using (sequence_id)
where assembly_id in (select unnest($ids)) and kind in ('peptide', 'nucleic_acid')
order by assembly_id, copy_index;
