create or replace view changes as
with placed as (
    select
        assembly_id,
        bool_and(change is not distinct from 'added') over (partition by cluster_id) as has_new_proteins,
        bool_and(change is not distinct from 'added') over (partition by cluster_id, qs_cluster) as is_new_structure
    from qs_clusters(0.5)
    join assemblies using (assembly_id, cluster_id)
    left join build_changes on id = entry_id
)
select
    id as entry_id,
    change,
    assembly_id,
    stoichiometry,
    case
        when has_new_proteins then 'new proteins'
        when is_new_structure then 'new quaternary structure'
        when not is_new_structure then 'seen before'
    end as novelty,
    cluster_id,
    name,
    composition
from build_changes
left join assemblies on entry_id = id
left join placed using (assembly_id)
left join clusters using (cluster_id);

comment on view changes is 'One row per assembly of an entry in build_changes, and one per entry there that has none.';
comment on column changes.entry_id is 'The entry.';
comment on column changes.change is 'added, revised or removed.';
comment on column changes.assembly_id is 'One of its assemblies.';
comment on column changes.stoichiometry is 'That of the assembly.';
comment on column changes.novelty is '''new proteins'' if its sequence cluster holds added entries alone; else ''new quaternary structure'' if its QS cluster at 0.5 does; else ''seen before''.';
comment on column changes.cluster_id is 'Its sequence cluster.';
comment on column changes.name is 'The name of that cluster.';
comment on column changes.composition is 'That of the assembly: its stoichiometry and its other polymers.';
