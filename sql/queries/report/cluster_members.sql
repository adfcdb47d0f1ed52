-- The assemblies of cluster $cluster with their consensus at $threshold, the best example of the commonest first.
select
    assembly_id,
    structure_id,
    qs_cluster,
    members.stoichiometry,
    symmetry,
    consensus_geometry,
    members.entries,
    crystal_forms,
    is_author,
    method,
    resolution,
    title
from (from consensus_at($threshold) where cluster_id = $cluster) as members
join assemblies using (assembly_id, entry_id)
join entries using (entry_id)
order by consensus_geometry desc, structure_id, is_author desc, resolution nulls last, assembly_id;
