-- The chains of the entries in $ids, with their sequences.
select chains.*, sequence
from chains
left join sequences using (sequence_id)
where entry_id in (select unnest($ids))
order by entry_id, chain_index;
