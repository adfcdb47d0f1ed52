-- One row for each neighbour of each chain copy in the frame ranked_sites, whose entries are $ids. is_kept says whether
-- a model keeps the neighbour, and is null for an interface of the lattice that the assembly does not use.
with ids as (
    select unnest($ids)
),
sides as materialized (
    select site, assembly_id, copy_id, kept, interface_id, is_first
    from ranked_sites
    join (from interface_contacts where entry_id in (from ids)) using (entry_id)
    join (values (true), (false)) as ends (is_first)
        on chain_index = case when is_first then chain_index_a else chain_index_b end
),
copies as materialized (
    select assembly_id, copy_index, copy_id from assembly_chains where entry_id in (from ids)
),
edges as materialized (
    select site, interface_id, is_first, list_contains(kept, partner.copy_id) as is_kept
    from sides
    join copies as own using (assembly_id, copy_id)
    join (from assembly_edges where entry_id in (from ids)) using (assembly_id, interface_id)
    join copies as partner using (assembly_id)
    where own.copy_index = case when is_first then copy_a else copy_b end
        and partner.copy_index = case when is_first then copy_b else copy_a end
),
neighbours as (
    from edges
    union all
    select site, interface_id, is_first, null from sides anti join edges using (site, interface_id)
)
select
    site,
    is_kept,
    area::double as area,
    1 / (1 + exp(-log_odds)) as p_biological, -- by the structure alone, as in training, whatever alignments are stored
    b_excess,
    group_id,
    case when is_kept and is_first then positions_a when is_kept then positions_b end as positions,
    case when is_kept and is_first then buried_a when is_kept then buried_b end as buried
from neighbours
left join (from interface_scores where entry_id in (from ids)) using (interface_id)
join (select interface_id, area, b_excess from interface_features where entry_id in (from ids)) using (interface_id)
join (from interface_burial where entry_id in (from ids)) using (interface_id)
left join (select interface_id, group_id from interface_groups where entry_id in (from ids)) using (interface_id)
where area > 0
order by site, interface_id, is_first;
