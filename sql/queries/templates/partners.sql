-- One row per assembly in $ids and sequence of a protein or peptide in it, of up to $longest residues if that is given.
select distinct assembly_id, sequence
from assembly_chains
join chains using (entry_id, chain_index)
join sequences using (sequence_id)
where assembly_id in (select unnest($ids))
    and kind in ('protein', 'peptide')
    and length(sequence) <= coalesce($longest::integer, length(sequence));
