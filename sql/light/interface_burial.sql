-- The ranker reads what the interfaces of assemblies bury.
select
    interface_id, entry_id, interface_area,
    if(is_kept, positions_a, []) as positions_a, if(is_kept, buried_a, []) as buried_a,
    if(is_kept, positions_b, []) as positions_b, if(is_kept, buried_b, []) as buried_b,
    [] as core_a, [] as core_b, [] as pair_positions_a, [] as pair_positions_b, [] as pair_bonds
from (select *, interface_id in (select interface_id from source.assembly_edges) as is_kept from source.interface_burial);
