-- The interfaces of the assemblies in $ids. Those between proteins are the series i, in every format.
-- Their rows are found first: the test of a rowid is exact, whereas that of many ids lets some row of every row group
-- through, whose lists are then all unpacked.
with used as materialized (
    select distinct entry_id, interface_id from assembly_edges where assembly_id in (select unnest($ids))
)
select
    interface_id, entry_id, regexp_matches(interface_id, '-i[0-9]+$') as is_of_proteins, interface_index,
    chain_index_a, chain_index_b, operator, positions_a, positions_b, distances
from interface_contacts
where rowid in (
    select unnest(list(rowid))
    from interface_contacts
    where entry_id in (select unnest(list(distinct entry_id)) from used) and interface_id in (select interface_id from used)
);
