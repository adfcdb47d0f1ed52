-- An assembly has as many copies as it says, a state exactly if one of them counts, and then a cluster unless obsolete.
select assembly_id
from assemblies
join entries using (entry_id)
left join (select assembly_id, count(chain_type) as copies from assembly_chains group by all) using (assembly_id)
where chain_count is distinct from copies
    or (chain_count = 0 or is_obsolete) <> (cluster_id is null)
    or (chain_count = 0) <> (oligomeric_state is null);
