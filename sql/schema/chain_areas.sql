create table if not exists chain_areas (
    entry_id varchar not null,
    chain_id varchar not null,
    chain_index integer not null,
    areas usmallint[] not null,
    secondary utinyint[] not null
);

comment on table chain_areas is 'One row per deposited protein, peptide or nucleic acid that is no trace: its residues'' accessible areas and secondary structure. The view residue_areas unpacks it.';
comment on column chain_areas.entry_id is 'The entry.';
comment on column chain_areas.chain_id is 'The chain.';
comment on column chain_areas.chain_index is 'The same, by its place in the entry.';
comment on column chain_areas.areas is 'For each observed residue, in 0.1 Å², with the chain on its own.';
comment on column chain_areas.secondary is 'For each observed residue, 0 for coil, 1 for helix and 2 for strand, with the chain on its own; 0 for a nucleotide.';
