-- An assembly has as many copies as it says, and a state and a cluster exactly if one of them counts.
select assembly_id
from assemblies
left join (select assembly_id, count(chain_type) as copies from assembly_chains group by all) using (assembly_id)
where chain_count is distinct from copies
    or (chain_count = 0) <> (cluster_id is null)
    or (chain_count = 0) <> (oligomeric_state is null);
