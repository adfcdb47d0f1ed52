-- The assemblies in $ids: their copies that count, and the edges between those as (copy, copy, interface index) end to end.
-- Interfaces between proteins are the series i, in every format.
with copies as (
    select assembly_id, list_sort(list({copy_index: copy_index, chain: chain_index, type: chain_type, id: copy_id})) as copies
    from assembly_chains
    where assembly_id in (select unnest($ids)) and chain_type is not null
    group by assembly_id
),
edges as (
    select assembly_id, flatten(list_sort(list([copy_a, copy_b, number - 1]) filter (number is not null))) as edges
    from (
        select *, nullif(regexp_extract(interface_id, '-i([0-9]+)$', 1), '')::integer as number
        from assembly_edges
        where assembly_id in (select unnest($ids))
    )
    group by assembly_id
)
select
    assembly_id,
    entry_id,
    symmetry,
    is_helical,
    [each.copy_index for each in copies] as copy_indexes,
    [each.chain for each in copies] as chains,
    [each.type for each in copies] as types,
    [each.id for each in copies] as copy_ids,
    coalesce(edges, []) as edges
from assemblies
join copies using (assembly_id)
left join edges using (assembly_id);
