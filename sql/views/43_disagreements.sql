create or replace view disagreements as
select
    own.assembly_id,
    own.entry_id,
    own.cluster_id,
    case
        when own.oligomeric_state <> majority.oligomeric_state then 'state'
        when own.stoichiometry <> majority.stoichiometry or own.consensus_stoichiometry < majority.consensus_geometry
            then 'stoichiometry'
        else 'geometry'
    end as differs_in,
    own.stoichiometry,
    is_author,
    own.consensus_geometry,
    own.crystal_forms,
    own.majority_assembly_id,
    majority.stoichiometry as majority_stoichiometry,
    majority.consensus_geometry as majority_share,
    majority.crystal_forms as majority_crystal_forms,
    own.entry_has_majority,
    own.form_has_majority,
    own.composition,
    majority.composition as majority_composition
from judging.consensus as own
join assemblies using (assembly_id, entry_id)
join judging.consensus as majority on majority.assembly_id = own.majority_assembly_id;

comment on view disagreements is 'One row per assembly that differs from a well-supported consensus of its sequence cluster, one with two thirds of the votes from at least three entries and two crystal forms: an annotation error, or a real alternative state.';
comment on column disagreements.assembly_id is 'The assembly.';
comment on column disagreements.entry_id is 'The entry.';
comment on column disagreements.cluster_id is 'Its sequence cluster.';
comment on column disagreements.differs_in is 'The first level at which it differs: state, stoichiometry or geometry.';
comment on column disagreements.stoichiometry is 'Its own.';
comment on column disagreements.is_author is 'As in assemblies.';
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
