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
select 'interface_contacts', entry_id from interface_contacts anti join entries using (entry_id);
