-- The chains of the interfaces in $ids, with their atoms. A ribosome's other chains stay on disk.
with sides as (
    select entry_id, unnest([chain_index_a, chain_index_b]) as chain_index
    from interface_contacts
    where interface_id in (select unnest($ids))
)

select *
from chains
semi join sides using (entry_id, chain_index)
join sequences using (sequence_id)
join coordinates using (entry_id, chain_index);
