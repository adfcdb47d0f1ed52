create schema if not exists judging;

create table if not exists judging.assembler_rates (
    source varchar not null,
    term varchar not null,
    value double not null
);

comment on table judging.assembler_rates is 'One row per fitted rate of the assembly model, or weight of interface_recurrence.support.';
comment on column judging.assembler_rates.source is 'Whose: that of a kind of record, of the proteins, of the candidates, or of support.';
comment on column judging.assembler_rates.term is 'Which.';
comment on column judging.assembler_rates.value is 'Its value.';

create table if not exists judging.crystal_verdicts (
    entry_id varchar not null,
    assembly_id varchar,
    stoichiometry varchar not null,
    chain_count integer not null,
    confidence double not null,
    reason varchar not null,
    interface_ids varchar[] not null
);

comment on table judging.crystal_verdicts is 'One row per judged crystal: its best assembly. The view best_assemblies reads it.';
comment on column judging.crystal_verdicts.entry_id is 'The entry.';
comment on column judging.crystal_verdicts.assembly_id is 'As in best_assemblies.';
comment on column judging.crystal_verdicts.stoichiometry is 'By the crystal''s own proteins.';
comment on column judging.crystal_verdicts.chain_count is 'As in best_assemblies.';
comment on column judging.crystal_verdicts.confidence is 'As in best_assemblies.';
comment on column judging.crystal_verdicts.reason is 'As in best_assemblies.';
comment on column judging.crystal_verdicts.interface_ids is 'As in best_assemblies.';

create table if not exists judging.assembly_verdicts (
    assembly_id varchar not null,
    entry_id varchar not null,
    probability double not null,
    reason varchar not null,
    weakest_interface_id varchar,
    p_weakest double,
    missed_interface_id varchar,
    p_missed double
);

comment on table judging.assembly_verdicts is 'One row per assembly with a protein of a judged crystal. The view doubtful_assemblies reads it.';
comment on column judging.assembly_verdicts.assembly_id is 'The assembly.';
comment on column judging.assembly_verdicts.entry_id is 'Its entry.';
comment on column judging.assembly_verdicts.probability is 'That it is right.';
comment on column judging.assembly_verdicts.reason is 'As in doubtful_assemblies.';
comment on column judging.assembly_verdicts.weakest_interface_id is 'As in doubtful_assemblies.';
comment on column judging.assembly_verdicts.p_weakest is 'As in doubtful_assemblies.';
comment on column judging.assembly_verdicts.missed_interface_id is 'As in doubtful_assemblies.';
comment on column judging.assembly_verdicts.p_missed is 'As in doubtful_assemblies.';
