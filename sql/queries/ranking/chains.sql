-- The chains in the frame ranked_sites, whose entries are $ids, with what is stored on each residue.
with ids as (
    select unnest($ids)
),
wanted as (
    select distinct entry_id, chain_index from ranked_sites
)
select entry_id, chain_index, sequence, positions, areas, secondary
from wanted
join (from chains where entry_id in (from ids)) using (entry_id, chain_index)
join (select entry_id, chain_index, positions from coordinates where entry_id in (from ids)) using (entry_id, chain_index)
join sequences using (sequence_id)
left join (from chain_areas where entry_id in (from ids)) using (entry_id, chain_index);
