create table if not exists interface_burial (
    interface_id varchar not null,
    entry_id varchar not null,
    positions_a usmallint[] not null,
    buried_a usmallint[] not null,
    core_a usmallint[] not null,
    positions_b usmallint[] not null,
    buried_b usmallint[] not null,
    core_b usmallint[] not null,
    pair_positions_a usmallint[] not null,
    pair_positions_b usmallint[] not null,
    pair_bonds utinyint[] not null,
    interface_area float
);

comment on table interface_burial is 'One row per distinct interface that has no trace: its residues and their bonds as lists. The views interface_residues and residue_contacts unpack it.';
comment on column interface_burial.interface_id is 'The interface.';
comment on column interface_burial.entry_id is 'Its entry.';
comment on column interface_burial.positions_a is 'For each residue of the first chain that loses area, its index in the sequence, from 0.';
comment on column interface_burial.buried_a is 'What each loses, in 0.1 Å².';
comment on column interface_burial.core_a is 'The indexes of its core residues.';
comment on column interface_burial.positions_b is 'The same as positions_a for the second chain.';
comment on column interface_burial.buried_b is 'What each loses, in 0.1 Å².';
comment on column interface_burial.core_b is 'The indexes of its core residues.';
comment on column interface_burial.pair_positions_a is 'For each pair of residues with atoms under 5.5 Å apart, the index of the first.';
comment on column interface_burial.pair_positions_b is 'The index of the second.';
comment on column interface_burial.pair_bonds is 'Bits, in the order of the flags of residue_contacts.';
comment on column interface_burial.interface_area is 'Half of the surface that it buries, in Å².';
