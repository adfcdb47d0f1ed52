create table if not exists chain_proteins (
    entry_id varchar not null,
    chain_id varchar not null,
    accession varchar not null,
    chain_start integer not null,
    chain_end integer not null,
    uniprot_start integer,
    uniprot_end integer,
    isoform integer,
    is_fusion_partner boolean not null,
    name varchar,
    organism varchar,
    taxon_id integer,
    ec varchar
);

comment on table chain_proteins is 'One row per stretch of a chain that its file assigns to a UniProt entry.';
comment on column chain_proteins.entry_id is 'The entry.';
comment on column chain_proteins.chain_id is 'The chain.';
comment on column chain_proteins.accession is 'The UniProt accession, as the file gives it.';
comment on column chain_proteins.chain_start is 'The place of its first residue in the deposited sequence, from 1.';
comment on column chain_proteins.chain_end is 'That of its last.';
comment on column chain_proteins.uniprot_start is 'The number of its first residue in UniProt.';
comment on column chain_proteins.uniprot_end is 'That of its last.';
comment on column chain_proteins.isoform is 'The isoform that those numbers are of, as 2 for P06213-2; null for the usual sequence.';
comment on column chain_proteins.is_fusion_partner is 'Whether it is there only to help the chain''s protein fold or crystallise, as MBP or T4 lysozyme may be.';
comment on column chain_proteins.name is 'What this entry calls it; in a polyprotein, the mature chain.';
comment on column chain_proteins.organism is 'As this entry gives it.';
comment on column chain_proteins.taxon_id is 'That organism''s NCBI id.';
comment on column chain_proteins.ec is 'Its EC numbers in this entry, with commas between.';
