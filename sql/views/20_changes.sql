create or replace view changes as
with placed as (
    select
        assembly_id,
        bool_and(change is not distinct from 'added') over (partition by cluster_id) as has_new_proteins,
        bool_and(change is not distinct from 'added') over (partition by cluster_id, qs_cluster) as is_new_structure
    from judging.consensus
    left join build_changes on id = entry_id
    where cluster_id in (select cluster_id from assemblies join build_changes on id = entry_id)
),
known as (
    select
        complex_id,
        state_id,
        bool_or(is_support) as was_supported
    from (
        select complex_id, state_id, entry_id, is_support from assembly_states
        union all
        select complex_id, state_id, entry_id, true from state_support
    )
    where entry_id not in (select id from build_changes where change = 'added')
        and complex_id in (select complex_id from assembly_states join build_changes on id = entry_id)
    group by complex_id, state_id
),
stated as (
    select
        assembly_id,
        complex_id,
        state_id,
        label as state,
        is_supported,
        case
            when complex_id not in (select complex_id from known) then 'new complex'
            when was_supported is null then 'new state'
            when is_support and not was_supported then 'newly supported'
            else 'seen before'
        end as state_novelty
    from assembly_states
    join states using (complex_id, state_id)
    left join known using (complex_id, state_id)
    where entry_id in (select id from build_changes)
),
merged as (
    select id as cluster_id, len(other_ids) as merged_clusters from build.regroupings where change = 'merged'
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
    composition,
    complex_id,
    state_id,
    state,
    is_supported,
    state_novelty,
    merged_clusters
from build_changes
left join assemblies on entry_id = id
left join placed using (assembly_id)
left join clusters using (cluster_id)
left join stated using (assembly_id)
left join merged using (cluster_id);

comment on view changes is 'One row per assembly of an entry in build_changes, and one per entry there that has none.';
comment on column changes.entry_id is 'The entry.';
comment on column changes.change is 'added, revised or removed.';
comment on column changes.assembly_id is 'One of its assemblies.';
comment on column changes.stoichiometry is 'That of the assembly.';
comment on column changes.novelty is '''new proteins'' if its sequence cluster holds added entries alone; else ''new quaternary structure'' if its QS cluster at 0.5 does; else ''seen before''.';
comment on column changes.cluster_id is 'Its sequence cluster.';
comment on column changes.name is 'The name of that cluster.';
comment on column changes.composition is 'That of the assembly: its stoichiometry and its other polymers.';
comment on column changes.complex_id is 'Its complex.';
comment on column changes.state_id is 'Its state.';
comment on column changes.state is 'The label of that state.';
comment on column changes.is_supported is 'Whether that state is supported.';
comment on column changes.state_novelty is 'new complex or new state, if that holds added entries alone; newly supported, if only they support it; else seen before.';
comment on column changes.merged_clusters is 'How many sequence clusters the update merged into its own; null for none. `qsdb changes` lists every merge and split.';
