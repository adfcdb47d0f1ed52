create table if not exists ligands (
    ligand_id varchar not null,
    entry_id varchar not null,
    ligand_index integer not null,
    component_id varchar not null,
    name varchar,
    kind varchar not null,
    auth_chain_id varchar not null,
    auth_number integer not null,
    atom_count integer not null,
    chain_ids varchar[] not null
);

comment on table ligands is 'One row per deposited ligand, metal or glycan. Water is not stored.';
comment on column ligands.ligand_id is 'The entry id and a number, as 4hhb-l1.';
comment on column ligands.entry_id is 'The entry.';
comment on column ligands.ligand_index is 'That number less one.';
comment on column ligands.component_id is 'Its name in the Chemical Component Dictionary, such as HEM or ZN; for a glycan, that of its first sugar.';
comment on column ligands.name is 'Its chemical name, if the file gives it; for a glycan of several sugars, their component ids.';
comment on column ligands.kind is 'metal for a lone metal ion; glycan for joined sugars, or one that is bonded to a chain; else ligand.';
comment on column ligands.auth_chain_id is 'The chain that its authors filed it under.';
comment on column ligands.auth_number is 'Its author number.';
comment on column ligands.atom_count is 'Its heavy atoms.';
comment on column ligands.chain_ids is 'The chains with an atom within 4 Å of it, as they were deposited.';

create table if not exists ligand_residues (
    ligand_id varchar not null,
    entry_id varchar not null,
    residue_index integer not null,
    component_id varchar not null,
    auth_number integer not null,
    insertion_code varchar not null,
    atom_names varchar not null,
    elements varchar not null,
    xyz integer[] not null,
    b_factors integer[] not null
);

comment on table ligand_residues is 'One row per ligand, or per sugar of a glycan: its atoms as lists. The view ligand_atoms unpacks them.';
comment on column ligand_residues.ligand_id is 'The ligand.';
comment on column ligand_residues.entry_id is 'Its entry.';
comment on column ligand_residues.residue_index is 'Its place in the ligand, from 0.';
comment on column ligand_residues.component_id is 'Its name in the Chemical Component Dictionary, such as MSE or HEM.';
comment on column ligand_residues.auth_number is 'Its author number.';
comment on column ligand_residues.insertion_code is 'Its insertion code, or empty.';
comment on column ligand_residues.atom_names is 'Of its heavy atoms, with spaces between.';
comment on column ligand_residues.elements is 'Their symbols, likewise; X is unknown.';
comment on column ligand_residues.xyz is 'x, y and z of each atom in turn, in 0.001 Å.';
comment on column ligand_residues.b_factors is 'For each atom, in 0.01 Å².';
