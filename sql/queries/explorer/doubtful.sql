-- The authors' assemblies that are most likely wrong.
select assembly_id, doubtful.composition, doubt, doubtful.reason, best.stoichiometry as best_stoichiometry, title
from (from doubtful_assemblies where is_author and doubt > 0.5) as doubtful
join (select entry_id, stoichiometry from best_assemblies) as best using (entry_id)
join entries using (entry_id)
order by doubt desc, assembly_id;
