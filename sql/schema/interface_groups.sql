create table if not exists chain_families (
    chain_cluster_id varchar not null,
    family_id varchar not null
);

comment on table chain_families is 'One row per chain cluster of proteins: its family of homologues.';
comment on column chain_families.chain_cluster_id is 'The chain cluster.';
comment on column chain_families.family_id is 'The sequence_id of the longest of its family, at 30% identity over 60% of both.';

create table if not exists interface_groups (
    interface_id varchar not null,
    entry_id varchar not null,
    group_id varchar not null,
    protein_pair varchar not null,
    family_pair varchar not null,
    input_hash varchar not null
);

comment on table interface_groups is 'One row per interface of 100 Å² or more: the group of those that are the same interface, in any entry.';
comment on column interface_groups.interface_id is 'The interface.';
comment on column interface_groups.entry_id is 'Its entry.';
comment on column interface_groups.group_id is 'The group''s largest interface, with which each member shares over 30% of the close contacts that either has.';
comment on column interface_groups.protein_pair is 'Its two chain clusters.';
comment on column interface_groups.family_pair is 'Its two families.';
comment on column interface_groups.input_hash is 'A hash of all interfaces between those families, which are grouped again when it changes.';
