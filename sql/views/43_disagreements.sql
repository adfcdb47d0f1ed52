create or replace view disagreements as
with members as materialized (
    select consensus.*, is_author, resolution, coalesce(crystal_form, entry_id) as form
    from consensus
    join assemblies using (assembly_id, entry_id)
    join entries using (entry_id)
    where vote > 0
),
-- Well supported: two thirds of the votes, from three entries and two crystal forms or more.
majorities as (
    select
        cluster_id,
        structure_id,
        first(assembly_id order by is_author desc, resolution nulls last, assembly_id) as example,
        first(composition order by is_author desc, resolution nulls last, assembly_id) as composition,
        min(oligomeric_state) as oligomeric_state,
        min(stoichiometry) as stoichiometry,
        min(consensus_geometry) as share,
        min(crystal_forms) as crystal_forms,
        list(distinct entry_id) as entry_ids,
        list(distinct form) as forms
    from members
    where consensus_geometry > 0.666 and entries >= 3 and crystal_forms >= 2
    group by cluster_id, structure_id
)
select
    assembly_id,
    entry_id,
    members.cluster_id,
    case
        when members.oligomeric_state <> majorities.oligomeric_state then 'state'
        when members.stoichiometry <> majorities.stoichiometry or consensus_stoichiometry < share then 'stoichiometry'
        else 'geometry'
    end as differs_in,
    members.stoichiometry,
    is_author,
    consensus_geometry,
    members.crystal_forms,
    example as majority_assembly_id,
    majorities.stoichiometry as majority_stoichiometry,
    share as majority_share,
    majorities.crystal_forms as majority_crystal_forms,
    list_contains(entry_ids, entry_id) as entry_has_majority,
    list_contains(forms, form) as form_has_majority,
    members.composition,
    majorities.composition as majority_composition
from members
join majorities on majorities.cluster_id = members.cluster_id and majorities.structure_id <> members.structure_id;

comment on view disagreements is 'One row per assembly that differs from a well-supported consensus of its sequence cluster, one with two thirds of the votes from at least three entries and two crystal forms: an annotation error, or a real alternative state.';
comment on column disagreements.assembly_id is 'The assembly.';
comment on column disagreements.entry_id is 'The entry.';
comment on column disagreements.cluster_id is 'Its sequence cluster.';
comment on column disagreements.differs_in is 'The first level at which it differs: state, stoichiometry or geometry.';
comment on column disagreements.stoichiometry is 'Its own.';
comment on column disagreements.is_author is 'Whether the depositors determined it.';
comment on column disagreements.consensus_geometry is 'The share of the votes for its own structure.';
comment on column disagreements.crystal_forms is 'The crystal forms with its own structure. Several suggest a real state.';
comment on column disagreements.majority_assembly_id is 'The best example of the consensus.';
comment on column disagreements.majority_stoichiometry is 'That of the consensus.';
comment on column disagreements.majority_share is 'The share of the votes for the consensus.';
comment on column disagreements.majority_crystal_forms is 'The crystal forms with the consensus.';
comment on column disagreements.entry_has_majority is 'Whether another assembly of the same entry is the consensus.';
comment on column disagreements.form_has_majority is 'Whether an assembly of the same crystal form is the consensus, which suggests an annotation error.';
comment on column disagreements.composition is 'Its stoichiometry and its other polymers, which may explain the difference.';
comment on column disagreements.majority_composition is 'That of the best example of the consensus.';
