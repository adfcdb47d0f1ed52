create table if not exists interface_ligands (
    interface_id varchar not null,
    entry_id varchar not null,
    ligand_id varchar not null,
    component_id varchar not null,
    operator double[] not null,
    atom_count_a integer not null,
    atom_count_b integer not null,
    distance_a double not null,
    distance_b double not null
);

comment on table interface_ligands is 'One row per copy of a ligand, metal or glycan that lies within 4 Å of both chains of a distinct interface. One on a symmetry axis counts once.';
comment on column interface_ligands.interface_id is 'The interface.';
comment on column interface_ligands.entry_id is 'Its entry.';
comment on column interface_ligands.ligand_id is 'The deposited ligand.';
comment on column interface_ligands.component_id is 'As in ligands, such as HEM or ZN.';
comment on column interface_ligands.operator is 'The 3 × 4 matrix, by rows, that moves it to the interface, whose first chain stays where it was deposited.';
comment on column interface_ligands.atom_count_a is 'Its heavy atoms within 4 Å of the first chain.';
comment on column interface_ligands.atom_count_b is 'The same for the second chain.';
comment on column interface_ligands.distance_a is 'Its least distance from the first chain, in Å; under 3 for a metal that the chain coordinates.';
comment on column interface_ligands.distance_b is 'The same for the second chain.';
