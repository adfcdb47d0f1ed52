create table if not exists coordinates (
    entry_id varchar not null,
    chain_index integer not null,
    positions usmallint[] not null,
    auth_offsets integer[] not null,
    insertion_codes utinyint[] not null,
    atom_counts utinyint[] not null,
    atom_names utinyint[] not null,
    origin integer[] not null,
    x_steps integer[] not null,
    y_steps integer[] not null,
    z_steps integer[] not null,
    b_factors integer[] not null
);

comment on table coordinates is 'One row per chain of amino acids or nucleotides: its residues and heavy atoms as lists. The views residues and atoms unpack them.';
comment on column coordinates.entry_id is 'The entry.';
comment on column coordinates.chain_index is 'The chain.';
comment on column coordinates.positions is 'For each observed residue, its index in the sequence, from 0.';
comment on column coordinates.auth_offsets is 'For each residue, its author number less its index.';
comment on column coordinates.insertion_codes is 'For each residue, its insertion code in ASCII; 32 for none.';
comment on column coordinates.atom_counts is 'For each residue, how many atoms it has.';
comment on column coordinates.atom_names is 'For each atom, its index in the list of names in the view atoms, from 0.';
comment on column coordinates.origin is 'The coordinates of the first atom, in 0.001 Å.';
comment on column coordinates.x_steps is 'For each atom, the step in x from the atom before, in 0.001 Å.';
comment on column coordinates.y_steps is 'The same in y.';
comment on column coordinates.z_steps is 'The same in z.';
comment on column coordinates.b_factors is 'For each atom, in 0.01 Å².';
