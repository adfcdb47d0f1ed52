-- The authors' assemblies that are most likely wrong, among $entry_ids or else all entries.
select assembly_id, doubtful.composition, doubt, doubtful.reason, best.stoichiometry as best_stoichiometry, title
from (from doubtful_assemblies where is_author and doubt > 0.5) as doubtful
join (select entry_id, stoichiometry from best_assemblies) as best using (entry_id)
join entries using (entry_id)
where entry_id in (select unnest(coalesce($entry_ids::varchar[], (select list(entry_id) from entries))))
order by doubt desc, assembly_id;
