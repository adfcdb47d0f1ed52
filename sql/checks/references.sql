-- Every id that a row refers to exists.
select 'chains' as place, entry_id as id from chains anti join entries using (entry_id)
union all
select 'chains', sequence_id from chains anti join sequences using (sequence_id) where sequence_id is not null
union all
select 'assemblies', entry_id from assemblies anti join entries using (entry_id)
union all
select 'assemblies', cluster_id from assemblies anti join clusters using (cluster_id) where cluster_id is not null
union all
select 'assembly_chains', assembly_id from assembly_chains anti join assemblies using (assembly_id)
union all
select 'assembly_chains', assembly_id from assembly_chains anti join chains using (entry_id, chain_id, chain_index)
union all
select 'assembly_edges', interface_id from assembly_edges anti join interface_contacts using (interface_id)
union all
select 'interface_contacts', entry_id from interface_contacts anti join entries using (entry_id)
union all
select 'interface_ligands', interface_id from interface_ligands anti join interface_contacts using (interface_id)
union all
select 'interface_ligands', ligand_id from interface_ligands anti join ligands using (ligand_id)
union all
select 'best_assemblies', assembly_id from best_assemblies anti join assemblies using (assembly_id)
where assembly_id is not null
union all
select 'ligands', ligand_id from ligands anti join ligand_residues using (ligand_id)
union all
select 'assembly_ligands', assembly_id
from (select assembly_id, entry_id, unnest(ligand_indexes) as ligand_index from assembly_ligands)
anti join ligands using (entry_id, ligand_index)
union all
select 'chain_proteins', entry_id from chain_proteins anti join chains using (entry_id, chain_id)
union all
select 'chain_proteins', accession from chain_proteins anti join proteins using (accession);
