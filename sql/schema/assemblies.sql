create table if not exists assemblies (
    assembly_id varchar not null,
    entry_id varchar not null,
    assembly_index integer not null,
    chain_count integer not null,
    oligomeric_state varchar,
    stoichiometry varchar,
    symmetry varchar,
    cluster_id varchar,
    is_author boolean not null,
    is_software boolean not null,
    is_helical boolean not null,
    is_connected boolean,
    peptide_count integer not null,
    nucleic_acid_count integer not null,
    trace_count integer not null,
    declared_size integer,
    composition varchar,
    pseudo_symmetry varchar
);

comment on table assemblies is 'One row per biological assembly, monomers too.';
comment on column assemblies.assembly_id is 'The entry id and the name of the assembly, as 4hhb-1.';
comment on column assemblies.entry_id is 'The entry.';
comment on column assemblies.assembly_index is 'Its place in the entry, from 0.';
comment on column assemblies.chain_count is 'Chain copies that count: proteins of 20 or more observed residues that are not Cα traces.';
comment on column assemblies.oligomeric_state is 'mono, homo or hetero; null if no chain counts.';
comment on column assemblies.stoichiometry is 'Copies of each chain type, the most numerous first, as A2B2; An for a helix.';
comment on column assemblies.symmetry is 'The point group (C1, C2, D3, T, O, I...), or H for screw symmetry.';
comment on column assemblies.cluster_id is 'Its sequence cluster; null if no chain counts, or the entry is obsolete.';
comment on column assemblies.is_author is 'Whether a record declares it, and does not credit software alone. Both this and is_software are false for a file with no records, whose chains are taken as they stand.';
comment on column assemblies.is_software is 'Whether software such as PISA determined it.';
comment on column assemblies.is_helical is 'Whether it is a piece of a filament, of arbitrary length.';
comment on column assemblies.is_connected is 'Whether contacts join all the chains that count.';
comment on column assemblies.peptide_count is 'Copies of chains of under 20 observed residues.';
comment on column assemblies.nucleic_acid_count is 'Copies of DNA and RNA chains.';
comment on column assemblies.trace_count is 'Copies of Cα traces.';
comment on column assemblies.declared_size is 'The number of polymer chains that the file itself gives.';
comment on column assemblies.composition is 'The label to show people: the stoichiometry and the other polymers, as A2 + DNA2, A + peptide or 12 traces.';
comment on column assemblies.pseudo_symmetry is 'The point group if homologous chains are taken as alike and a few odd ones set aside, as D2 for haemoglobin; null unless it is higher than symmetry.';
