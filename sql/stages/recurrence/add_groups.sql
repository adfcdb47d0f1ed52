-- Stores the rows in `groups`.
insert into interface_groups by name
select interface_id, entry_id, group_id, protein_pair, family_pair, input_hash
from groups
join to_group using (interface_id)
order by family_pair, interface_id;
