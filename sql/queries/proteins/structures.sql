-- One example of each quaternary structure at $threshold among the assemblies $ids, the commonest first.
-- $alone says of each whether it holds the protein alone, and $clusters are their sequence clusters.
-- Monomers of its several constructs are one structure.
with members as (
    select
        *,
        if(is_alone and chain_count < 2, '', concat(cluster_id, ' ', qs_cluster)) as geometry
    from (select unnest($ids::varchar[]) as assembly_id, unnest($alone::boolean[]) as is_alone)
    join assemblies using (assembly_id)
    join entries using (entry_id)
    left join (select assembly_id, qs_cluster from qs_clusters($threshold) where cluster_id in $clusters) using (assembly_id)
)
select
    assembly_id,
    is_alone,
    chain_count,
    oligomeric_state,
    stoichiometry,
    composition,
    symmetry,
    pseudo_symmetry,
    is_author,
    is_software,
    count(distinct entry_id) over alike as entries,
    count(distinct coalesce(crystal_form, entry_id)) over alike as crystal_forms,
    cluster_id,
    qs_cluster,
    name,
    entry_id,
    method,
    resolution,
    title
from members
left join clusters using (cluster_id)
window alike as (partition by is_alone, geometry, composition)
qualify row_number() over (alike order by is_author desc, resolution nulls last, assembly_id) = 1
order by is_alone desc, entries desc, crystal_forms desc, is_author desc, assembly_id;
