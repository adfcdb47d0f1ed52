create table if not exists chains (
    entry_id varchar not null,
    chain_id varchar not null,
    auth_chain_id varchar not null,
    chain_index integer not null,
    kind varchar not null,
    sequence_id varchar,
    description varchar,
    residue_count integer not null,
    atom_count integer not null,
    radius double not null,
    nucleotides varchar,
    is_dna boolean
);

comment on table chains is 'One row per deposited polymer chain.';
comment on column chains.entry_id is 'The entry.';
comment on column chains.chain_id is 'The label id in mmCIF, and the author id in PDB format.';
comment on column chains.auth_chain_id is 'The author id.';
comment on column chains.chain_index is 'Its place in the entry, from 0.';
comment on column chains.kind is 'protein, peptide, trace, nucleic_acid or other. Only protein chains count.';
comment on column chains.sequence_id is 'Its sequence; null unless it is made of amino acids.';
comment on column chains.description is 'The name of the molecule.';
comment on column chains.residue_count is 'Observed amino acids or nucleotides.';
comment on column chains.atom_count is 'Their heavy atoms, a modified residue having those of its parent.';
comment on column chains.radius is 'The radius of gyration of its Cβ or C3′ atoms, in Å.';
comment on column chains.nucleotides is 'The deposited sequence of a nucleic acid, a modified nucleotide as its parent; N is unknown.';
comment on column chains.is_dna is 'Whether a nucleic acid is mostly DNA, and not RNA.';
