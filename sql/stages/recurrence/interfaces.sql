-- The interfaces between the pairs of families in the frame `task_keys`. The largest of a pair has the first place.
select
    family_pair as key, place, chain_index_a, chain_index_b, operator, positions_a, positions_b, distances,
    sequence_a, sequence_b, family_a, family_b, interface_id, to_group.entry_id, protein_pair, family_pair, input_hash, form
from interface_contacts
join (
    select *, row_number() over (order by family_pair, area desc, interface_id) as place
    from to_group
    where family_pair in (from task_keys)
) as to_group using (interface_id);
