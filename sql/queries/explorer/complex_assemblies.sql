-- The assemblies of complex $complex, those that support a state first.
select
    assembly_id, label as state, is_support, composition, assemblies.symmetry, method, resolution, title, state_id, cluster_id
from (from assembly_states where complex_id = $complex)
join states using (state_id)
join assemblies using (assembly_id, entry_id)
join entries using (entry_id)
order by not is_support, evidence desc, state_id, resolution nulls last, assembly_id;
