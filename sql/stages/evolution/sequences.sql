-- The sequences of the chains that are in an interface between proteins.
with sides as (
    select entry_id, unnest([chain_index_a, chain_index_b]) as chain_index
    from interface_contacts
    where pair_kind = 'protein-protein'
)

select sequence_id, sequence
from sequences
where sequence_id in (select sequence_id from chains semi join sides using (entry_id, chain_index))
    and is_identified
    and sequence = upper(sequence)  -- a D-protein has no homologues
order by sequence_id;
