-- One row per interface of a peptide or a nucleic acid in each assembly in $ids, with the pairs of copies that make it.
with copies as materialized (
    select assembly_id, copy_index, copy_id from assembly_chains where assembly_id in (select unnest($ids))
),
edges as (
    select edge.assembly_id, interface_id, list_sort(list([a.copy_id, b.copy_id])) as pairs
    from assembly_edges as edge
    join copies as a on a.assembly_id = edge.assembly_id and a.copy_index = copy_a
    join copies as b on b.assembly_id = edge.assembly_id and b.copy_index = copy_b
    where regexp_matches(interface_id, '-j[0-9]+$')
    group by all
)
select
    assembly_id,
    flatten(pairs) as copy_ids,
    interface_index,
    chain_index_a,
    chain_index_b,
    operator,
    positions_a,
    positions_b,
    distances
from edges
join interface_contacts using (interface_id)
where pair_kind not like '%trace%'
order by assembly_id, interface_index;
