-- One row per sequence cluster whose prevailing structure can be a target, by the rules of Bertoni et al. 2017.
with members as materialized (
    select assemblies.*, structure_id, consensus_geometry, resolution, is_author or not is_software as is_stated
    from assemblies
    join consensus using (assembly_id)
    join entries on entries.entry_id = assemblies.entry_id
    where trace_count = 0
),
-- The depositors' word comes before a program's, and then the cluster's vote decides.
prevailing as (
    select
        first(structure_id order by is_stated desc, consensus_geometry desc, resolution nulls last, assembly_id)
            as structure_id
    from members
    group by cluster_id
),
types as (
    select assembly_id, chain_type, first(sequence order by copy_index) as sequence, bool_and(is_identified) as is_identified
    from assembly_chains
    join chains using (entry_id, chain_index)
    join sequences using (sequence_id)
    where chain_type is not null
    group by all
),
compositions as (
    select
        assembly_id,
        list(sequence order by chain_type) as sequences,
        bool_and(is_identified and sequence = upper(sequence)) as is_searchable,
        -- The framework of a variable domain, from the tryptophan of FR2 to the start of FR4.
        bool_or(regexp_matches(sequence, 'W..[QKHEL].{35,65}D...Y.C.{3,32}[FW]G.G')) as has_antibody
    from types
    group by assembly_id
),
burials as (
    select assembly_id, avg(area) as mean_area
    from assembly_edges
    join interfaces using (interface_id)
    semi join interface_features using (interface_id) -- those between proteins
    where area > 0
    group by assembly_id
),
chosen as (
    select *
    from members
    join prevailing using (structure_id)
    join compositions using (assembly_id)
    join clusters using (cluster_id)
    left join burials using (assembly_id)
    where is_searchable and is_connected and not is_helical and peptide_count = 0 and coalesce(resolution, 0) <= 3
        and not (has_antibody and oligomeric_state = 'hetero')
        and (chain_count = 1 or mean_area >= 250)
    qualify row_number() over (partition by cluster_id order by is_stated desc, resolution nulls last, assembly_id) = 1
),
parts as (
    select cluster_id, chain_cluster_ids, unnest(chain_cluster_ids) as chain_cluster_id
    from chosen
    where oligomeric_state = 'hetero'
),
subcomplexes as (
    select part.cluster_id
    from parts as part
    join parts as whole using (chain_cluster_id)
    where part.cluster_id <> whole.cluster_id and list_has_all(whole.chain_cluster_ids, part.chain_cluster_ids)
)
select assembly_id as target_id, entry_id, oligomeric_state as state, sequences
from chosen
anti join subcomplexes using (cluster_id)
order by resolution nulls last, assembly_id;
