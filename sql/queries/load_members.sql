-- The chains that count of the entries in $ids: sequences and observed positions.
select entry_id, chain_index, sequence, radius, positions
from (from coordinates where entry_id in (select unnest($ids)))
join (from chains where entry_id in (select unnest($ids)) and kind = 'protein') using (entry_id, chain_index)
join sequences using (sequence_id);
