-- The sequence of each chain cluster that has a chain that counts in a current entry; none if nothing is measured.
with counted as (
    select chain_cluster_id
    from chains
    join sequences using (sequence_id)
    join entries using (entry_id)
    where kind = 'protein' and not is_obsolete
)
select sequence_id, sequence, is_identified as is_searched
from sequences
where sequence_id in (from counted) and exists (from chain_areas)
order by sequence_id;
