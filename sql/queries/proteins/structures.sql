-- One example of each quaternary structure at $threshold among the assemblies $ids, the supported and commonest first.
-- $alone says of each whether it holds the protein alone, and $clusters are their sequence clusters.
-- At the threshold of states, those are its structures. At any, the monomers of its several constructs are one.
with members as (
    select
        *,
        case
            when is_alone and chain_count < 2 then ''
            when $threshold = 0.5 then state_id
            else concat(cluster_id, ' ', qs_cluster)
        end as geometry
    from (select unnest($ids::varchar[]) as assembly_id, unnest($alone::boolean[]) as is_alone)
    join assemblies using (assembly_id)
    join entries using (entry_id)
    left join assembly_states using (assembly_id, entry_id)
    left join (select assembly_id, qs_cluster from qs_clusters($threshold) where cluster_id in $clusters) using (assembly_id)
),
lone as (
    select state_id from state_support semi join members using (assembly_id) where not is_deposited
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
    title,
    state_id,
    label as state,
    bool_or(coalesce(is_support, false) or state_id in (from lone)) over alike as is_supported
from members
left join (select state_id, label from states) using (state_id)
left join clusters using (cluster_id)
window alike as (partition by is_alone, geometry, composition)
qualify row_number() over (alike order by is_support desc, is_author desc, resolution nulls last, assembly_id) = 1
order by is_alone desc, is_supported desc, entries desc, crystal_forms desc, is_author desc, assembly_id;
