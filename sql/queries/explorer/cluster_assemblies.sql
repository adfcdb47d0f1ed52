-- The assemblies of sequence cluster $cluster.
select
    assembly_id, label as state, is_support, composition, assemblies.symmetry, method, resolution, title, state_id
from (from assemblies where cluster_id = $cluster) as assemblies
join assembly_states using (assembly_id, entry_id)
join states using (state_id)
join entries using (entry_id)
order by not is_support, evidence desc, state_id, resolution nulls last, assembly_id;
