-- The selected entries in runs of about $atoms atoms: the first and last id of each run.
with sizes as (
    select entry_id, sum(sum(atom_count)) over (order by entry_id) as atoms_so_far
    from chains
    join selected_entries using (entry_id)
    group by entry_id
)
select min(entry_id), max(entry_id)
from sizes
group by atoms_so_far // $atoms
order by 1;
