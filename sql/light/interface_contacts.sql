-- Scoring needs the contacts between the proteins of assemblies, and no others.
select * exclude (is_kept) replace (
    if(is_kept, positions_a, []) as positions_a,
    if(is_kept, positions_b, []) as positions_b,
    if(is_kept, distances, []) as distances
)
from (
    select *, pair_kind = 'protein-protein' and interface_id in (select interface_id from source.assembly_edges) as is_kept
    from source.interface_contacts
);
