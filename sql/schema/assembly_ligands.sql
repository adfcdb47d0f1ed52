create table if not exists assembly_ligands (
    assembly_id varchar not null,
    entry_id varchar not null,
    operator_index integer not null,
    operator double[] not null,
    ligand_indexes integer[] not null
);

comment on table assembly_ligands is 'One row per operator by which an assembly has ligands.';
comment on column assembly_ligands.assembly_id is 'The assembly.';
comment on column assembly_ligands.entry_id is 'The entry.';
comment on column assembly_ligands.operator_index is 'Its place among these rows, from 0.';
comment on column assembly_ligands.operator is 'The 3 × 4 matrix, by rows, that moves the deposited ligands into place.';
comment on column assembly_ligands.ligand_indexes is 'The ligand_index of each.';
