-- The entries whose interfaces are still to be measured, with their atoms.
select entry_id, sum(atom_count)::bigint as atoms
from chains
where kind = 'protein' and entry_id not in (select entry_id from chain_areas)
group by entry_id
order by entry_id;
