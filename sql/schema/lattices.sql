create schema if not exists build;

create table if not exists build.lattices (
    entry_id varchar not null,
    space_group varchar not null,
    chains integer[] not null,
    proteins integer[] not null,
    lengths integer[] not null,
    edges integer[] not null,
    symmetries integer[] not null,
    classes integer[] not null,
    measures float[] not null
);

comment on table build.lattices is 'One row per crystal whose proteins can be judged: its periodic graph, from which candidate assemblies are listed.';
comment on column build.lattices.entry_id is 'The entry.';
comment on column build.lattices.space_group is 'Its space group.';
comment on column build.lattices.chains is 'The chain_index of each protein copy in the asymmetric unit.';
comment on column build.lattices.proteins is 'Which protein each copy is, from 0.';
comment on column build.lattices.lengths is 'The observed residues of each copy.';
comment on column build.lattices.edges is 'Three numbers for each edge: the copy that stays, the copy that moves, and the link. The first links are the interfaces between proteins.';
comment on column build.lattices.symmetries is 'Twelve for each edge: its fractional operator by rows, with translations in 24ths.';
comment on column build.lattices.classes is 'For each link, a number that equivalent links share.';
comment on column build.lattices.measures is 'Twelve for each link: its area, the nucleic acid, peptide, ligands, metals and disulfides that hold it, and its chemistry.';
