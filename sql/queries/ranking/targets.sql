-- One row per sequence cluster whose prevailing best assembly can be a target, by the rules of Bertoni et al. 2017.
with members as materialized (
    select assemblies.*, structure_id, resolution, coalesce(crystal_form, entry_id) as form, confidence
    from assemblies
    join (select assembly_id, confidence from best_assemblies) using (assembly_id)
    join (select assembly_id, structure_id from consensus) using (assembly_id)
    join entries using (entry_id)
    where trace_count = 0 and coalesce(confidence, 1) >= 0.8
),
-- The structure of the most crystal forms, and then of the most entries.
prevailing as (
    select structure_id
    from members
    group by cluster_id, structure_id
    qualify row_number() over (
        partition by cluster_id order by count(distinct form) desc, count(*) desc, min(resolution), min(assembly_id)
    ) = 1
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
    qualify row_number() over (partition by cluster_id order by resolution nulls last, assembly_id) = 1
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
