-- The edges between proteins of the assemblies in $ids, with their areas.
select assembly_id, interface_id, copy_a, copy_b, area
from assembly_edges
join interface_features using (interface_id)
where assembly_id in (select unnest($ids));
