-- The ligands of the assemblies of the entries in $ids, by operator.
select assembly_id, operator, ligand_indexes
from assembly_ligands
where entry_id in (select unnest($ids))
order by assembly_id, operator_index;
