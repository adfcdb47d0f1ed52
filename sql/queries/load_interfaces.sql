-- The interfaces between the proteins of the assemblies in $ids, which are the series i in every format.
select entry_id, interface_index, chain_index_a, chain_index_b, operator, positions_a, positions_b, distances
from interface_contacts
where interface_id in (
    select interface_id
    from assembly_edges
    where assembly_id in (select unnest($ids)) and regexp_matches(interface_id, '-i[0-9]+$')
);
