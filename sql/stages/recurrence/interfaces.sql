-- The interfaces between the pairs of families in $ids, each pair's largest first.
select
    interface_id, to_group.entry_id, family_pair, chain_index_a, chain_index_b, operator,
    positions_a, positions_b, distances, sequence_a, sequence_b, family_a, family_b
from to_group
join interface_contacts using (interface_id)
where family_pair in (select unnest($ids))
order by family_pair, area desc, interface_id;
