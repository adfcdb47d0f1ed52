create table if not exists proteins (
    accession varchar not null,
    name varchar,
    organism varchar,
    taxon_id integer,
    ec varchar,
    entry_count integer not null
);

comment on table proteins is 'One row per UniProt accession in chain_proteins, as most of its entries describe it.';
comment on column proteins.accession is 'The accession.';
comment on column proteins.name is 'Its commonest name, in mixed case; Polyprotein where its parts have unrelated names.';
comment on column proteins.organism is 'Its commonest organism.';
comment on column proteins.taxon_id is 'That organism''s NCBI id, such as 9606 for human.';
comment on column proteins.ec is 'Its commonest EC numbers, with commas between, or all those of a polyprotein; null for a protein that no entry calls an enzyme.';
comment on column proteins.entry_count is 'The current entries in which it is the protein, and not a fusion partner.';
