-- The interfaces of peptides and nucleic acids in judged crystals. One whose atoms do not touch is stored only if an
-- assembly has it, which would give its label away.
select mixed_features.*, pair_kind, assembly_ids
from mixed_features
join (select interface_id, pair_kind, assembly_ids from interfaces) using (interface_id)
semi join build.lattices using (entry_id)
where contact_density > 0
order by entry_id, length(interface_id), interface_id;
