create schema if not exists judging;

create table if not exists judging.consensus (
    assembly_id varchar not null,
    entry_id varchar not null,
    cluster_id varchar not null,
    oligomeric_state varchar,
    stoichiometry varchar,
    qs_cluster integer,
    structure_id varchar,
    vote double,
    consensus_state double,
    consensus_stoichiometry double,
    consensus_geometry double,
    entries bigint,
    crystal_forms bigint,
    composition varchar,
    majority_assembly_id varchar,
    entry_has_majority boolean,
    form_has_majority boolean
);

comment on table judging.consensus is 'The rows of the view consensus, which are too dear to compute for each query.';
comment on column judging.consensus.assembly_id is 'As in consensus.';
comment on column judging.consensus.entry_id is 'As in consensus.';
comment on column judging.consensus.cluster_id is 'As in consensus.';
comment on column judging.consensus.oligomeric_state is 'As in consensus.';
comment on column judging.consensus.stoichiometry is 'As in consensus.';
comment on column judging.consensus.qs_cluster is 'As in consensus.';
comment on column judging.consensus.structure_id is 'As in consensus.';
comment on column judging.consensus.vote is 'As in consensus.';
comment on column judging.consensus.consensus_state is 'As in consensus.';
comment on column judging.consensus.consensus_stoichiometry is 'As in consensus.';
comment on column judging.consensus.consensus_geometry is 'As in consensus.';
comment on column judging.consensus.entries is 'As in consensus.';
comment on column judging.consensus.crystal_forms is 'As in consensus.';
comment on column judging.consensus.composition is 'As in consensus.';
comment on column judging.consensus.majority_assembly_id is 'As in disagreements; null if the assembly is not there.';
comment on column judging.consensus.entry_has_majority is 'As in disagreements; null if the assembly is not there.';
comment on column judging.consensus.form_has_majority is 'As in disagreements; null if the assembly is not there.';

create table if not exists judging.recurrence (
    interface_id varchar not null,
    entry_id varchar not null,
    family_pair varchar not null,
    group_id varchar not null,
    other_forms bigint not null,
    other_forms_known bigint not null,
    homologues bigint not null,
    homologues_known bigint not null
);

comment on table judging.recurrence is 'The counts of the view interface_recurrence, which are too dear to compute for each query.';
comment on column judging.recurrence.family_pair is 'As in interface_groups.';
comment on column judging.recurrence.interface_id is 'As in interface_recurrence.';
comment on column judging.recurrence.entry_id is 'As in interface_recurrence.';
comment on column judging.recurrence.group_id is 'As in interface_recurrence.';
comment on column judging.recurrence.other_forms is 'As in interface_recurrence.';
comment on column judging.recurrence.other_forms_known is 'As in interface_recurrence.';
comment on column judging.recurrence.homologues is 'As in interface_recurrence.';
comment on column judging.recurrence.homologues_known is 'As in interface_recurrence.';
