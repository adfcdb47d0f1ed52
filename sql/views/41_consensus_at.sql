create or replace macro consensus_at(t) as table
with components as (
    select cluster_id, assembly_id, min(chain_cluster_id) as component, case when is_helical then 0 else count(*) end as copies
    from assemblies
    join assembly_chains using (assembly_id, entry_id)
    join chains using (entry_id, chain_index)
    join sequences using (sequence_id)
    where chain_type is not null
    group by cluster_id, assembly_id, is_helical, chain_type
),
-- A2B is a label only: α2β is not αβ2. The length of a helix is arbitrary.
compositions as (
    select cluster_id, assembly_id, list_sort(list(component || ':' || copies))::varchar as composition
    from components
    group by cluster_id, assembly_id
),
clustered as (
    select
        assembly_id,
        entry_id,
        cluster_id as family,
        crystal_form,
        trace_count = 0 as has_vote,
        oligomeric_state,
        stoichiometry,
        compositions.composition,
        assemblies.composition as label,
        qs_cluster as geometry
    from assemblies
    join entries using (entry_id)
    join compositions using (assembly_id, cluster_id)
    join qs_clusters(t) using (assembly_id, cluster_id)
)
select
    assembly_id,
    entry_id,
    family as cluster_id,
    oligomeric_state,
    stoichiometry,
    geometry as qs_cluster,
    min(assembly_id) over (partition by family, oligomeric_state, composition, geometry) as structure_id,
    vote,
    consensus_state,
    consensus_stoichiometry,
    consensus_geometry,
    entries,
    crystal_forms,
    label as composition
from consensus_shares('clustered');

comment on macro table consensus_at is 'The view consensus, with geometry cut at the QS-score t.';
