create table if not exists mutations (
    entry_id varchar not null,
    chain_id varchar not null,
    accession varchar not null,
    kind varchar not null,
    position integer,
    uniprot_position integer,
    original varchar not null,
    residues varchar not null
);

comment on table mutations is 'One row per engineered change in a chain: a substituted residue, or a run of added or deleted ones.';
comment on column mutations.entry_id is 'The entry.';
comment on column mutations.chain_id is 'The chain.';
comment on column mutations.accession is 'The protein that it lies in, or else the nearest.';
comment on column mutations.kind is 'substitution, insertion, deletion, linker, or tag for an expression tag.';
comment on column mutations.position is 'The place of its first residue in the deposited sequence, from 1; null for a deletion.';
comment on column mutations.uniprot_position is 'The number in UniProt of the first residue replaced or deleted, or of the one before an insertion.';
comment on column mutations.original is 'UniProt''s residues; empty for what was added.';
comment on column mutations.residues is 'The chain''s; empty for a deletion.';
