create table if not exists assembly_chains (
    assembly_id varchar not null,
    entry_id varchar not null,
    copy_index integer not null,
    copy_id varchar not null,
    chain_id varchar not null,
    chain_index integer not null,
    chain_type integer,
    operator double[] not null
);

comment on table assembly_chains is 'One row per chain copy in an assembly.';
comment on column assembly_chains.assembly_id is 'The assembly.';
comment on column assembly_chains.entry_id is 'The entry.';
comment on column assembly_chains.copy_index is 'Its place in the assembly, from 0.';
comment on column assembly_chains.copy_id is 'The chain id, and the operator id unless that is the identity, as A-2.';
comment on column assembly_chains.chain_id is 'The deposited chain.';
comment on column assembly_chains.chain_index is 'The same, by its place in the entry.';
comment on column assembly_chains.chain_type is '0 for A in the stoichiometry, 1 for B...; null for a chain that does not count.';
comment on column assembly_chains.operator is 'The 3 × 4 matrix, by rows, that moves the deposited chain into place.';
