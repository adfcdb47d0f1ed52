create schema if not exists build;

create table if not exists complexes (
    complex_id varchar not null,
    name varchar not null,
    accessions varchar[] not null,
    cluster_ids varchar[] not null,
    protein_count integer not null,
    entry_count integer not null,
    supporting_entry_count integer not null,
    state_count integer not null,
    supported_state_count integer not null,
    evidence double not null
);

comment on table complexes is 'One row per complex: the sequence clusters of the same proteins, or of one protein, with overlapping constructs.';
comment on column complexes.complex_id is 'A hash of the id of its oldest assembly.';
comment on column complexes.name is 'Its proteins. Paralogues that share a sequence cluster are both named, with / between.';
comment on column complexes.accessions is 'Of its proteins, in any of its entries; fusion partners are left out.';
comment on column complexes.cluster_ids is 'Its sequence clusters.';
comment on column complexes.protein_count is 'Its different proteins, in any of its entries. Each mature chain of a precursor is one.';
comment on column complexes.entry_count is 'Entries with an assembly in it.';
comment on column complexes.supporting_entry_count is 'Those that support one of its states.';
comment on column complexes.state_count is 'Its states, lattice contacts and all.';
comment on column complexes.supported_state_count is 'Those that are supported.';
comment on column complexes.evidence is 'For its best attested pair of states with the same partners: that of the weaker. It is halved for geometries that score 0.4 or more, and a swapped domain counts as certain. Ranked lists go by it.';

create table if not exists build.cluster_complexes (
    cluster_id varchar not null,
    complex_id varchar not null,
    name varchar not null,
    partners varchar[] not null
);

comment on table build.cluster_complexes is 'One row per sequence cluster: its complex.';
comment on column build.cluster_complexes.cluster_id is 'The sequence cluster.';
comment on column build.cluster_complexes.complex_id is 'Its complex.';
comment on column build.cluster_complexes.name is 'The name of the complex.';
comment on column build.cluster_complexes.partners is 'The protein_id of its proteins that others replace elsewhere in the complex.';

create table if not exists build.constructs (
    chain_cluster_id varchar not null,
    protein_id varchar not null,
    name varchar not null,
    span varchar
);

comment on table build.constructs is 'One row per chain cluster of identified protein chains: the protein that it is a construct of.';
comment on column build.constructs.chain_cluster_id is 'The chain cluster.';
comment on column build.constructs.protein_id is 'The commonest of the chain clusters that it overlaps.';
comment on column build.constructs.name is 'The name of that one.';
comment on column build.constructs.span is 'Its usual residues in UniProt''s numbering, as 23-121.';

create table if not exists build.synonyms (
    accession varchar not null,
    usual_accession varchar not null
);

comment on table build.synonyms is 'One row per accession. Old files have accessions that UniProt has since replaced.';
comment on column build.synonyms.accession is 'As a file gives it.';
comment on column build.synonyms.usual_accession is 'The commonest that any of its sequences has in the same organism.';
