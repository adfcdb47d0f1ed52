-- The interfaces in $ids, without their contacts.
select interface_id, entry_id, chain_index_a, chain_index_b, operator
from interface_contacts
where interface_id in (select unnest($ids));
