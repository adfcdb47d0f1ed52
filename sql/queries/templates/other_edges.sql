-- One row per edge of the series j, whose interfaces are not between two proteins, in the assemblies in $ids.
with copies as materialized (
    select assembly_id, copy_index, copy_id from assembly_chains where assembly_id in (select unnest($ids))
)
select edge.assembly_id, interface_id, a.copy_id as copy_a, b.copy_id as copy_b
from (from assembly_edges where assembly_id in (select unnest($ids))) as edge
join copies as a on a.assembly_id = edge.assembly_id and a.copy_index = edge.copy_a
join copies as b on b.assembly_id = edge.assembly_id and b.copy_index = edge.copy_b
where regexp_matches(interface_id, '-j[0-9]+$')
order by edge.assembly_id, length(interface_id), interface_id, a.copy_id, b.copy_id;
