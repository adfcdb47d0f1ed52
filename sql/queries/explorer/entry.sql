-- One row: entry $entry and its best assembly.
select *
from entries
join (from best_assemblies where entry_id = $entry) using (entry_id)
where entry_id = $entry;
