-- The assemblies with a protein of the entries in $ids: their protein copies, and the interfaces between those.
with members as (
    select
        assembly_id,
        list(chain_index order by copy_index) as chains,
        bool_and(list_distance(operator, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]) < 0.01) as is_unmoved
    from assembly_chains
    where chain_type is not null and entry_id in (select unnest($ids))
    group by assembly_id
),
contacts as (
    select assembly_id, flatten(list([copy_a, copy_b, interface_index] order by copy_a, copy_b)) as edges
    from assembly_edges
    join interface_contacts using (entry_id, interface_id)
    where pair_kind = 'protein-protein' and entry_id in (select unnest($ids))
    group by assembly_id
)
select
    entry_id,
    assembly_id,
    is_author,
    is_software,
    is_unmoved,
    is_connected,
    nucleic_acid_count + trace_count > 0 or peptide_count > 0 and not is_connected as is_held,
    chains,
    coalesce(edges, []) as edges
from assemblies
join members using (assembly_id)
left join contacts using (assembly_id)
order by entry_id, assembly_index;
