create table if not exists modified_residues (
    entry_id varchar not null,
    chain_id varchar not null,
    position integer not null,
    component_id varchar not null,
    auth_number integer not null,
    insertion_code varchar not null,
    atom_names varchar not null,
    elements varchar not null,
    xyz integer[] not null,
    b_factors integer[] not null
);

comment on table modified_residues is 'One row per observed residue of a chain that is no plain amino acid or nucleotide, such as a phosphoserine, a cap or a fragment with no Cα, with all its atoms. Other tables show it as its parent.';
comment on column modified_residues.entry_id is 'The entry.';
comment on column modified_residues.chain_id is 'The chain.';
comment on column modified_residues.position is 'Its place in the deposited sequence, from 1.';
comment on column modified_residues.component_id is 'Its name in the Chemical Component Dictionary, such as MSE or HEM.';
comment on column modified_residues.auth_number is 'Its author number.';
comment on column modified_residues.insertion_code is 'Its insertion code, or empty.';
comment on column modified_residues.atom_names is 'Of its heavy atoms, with spaces between.';
comment on column modified_residues.elements is 'Their symbols, likewise; X is unknown.';
comment on column modified_residues.xyz is 'x, y and z of each atom in turn, in 0.001 Å.';
comment on column modified_residues.b_factors is 'For each atom, in 0.01 Å².';
