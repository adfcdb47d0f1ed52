create table if not exists clusters (
    cluster_id varchar not null,
    name varchar not null,
    chain_cluster_ids varchar[] not null,
    entry_count integer not null,
    assembly_count integer not null,
    oligomer_count integer not null,
    content_hash varchar not null
);

comment on table clusters is 'One row per sequence cluster: the assemblies made of one set of chain clusters, whatever the copy numbers.';
comment on column clusters.cluster_id is 'A hash of its chain clusters.';
comment on column clusters.name is 'Its proteins, each once, as in the table proteins; antibodies, the parts of a polyprotein and chains with no accession as its entries call them.';
comment on column clusters.chain_cluster_ids is 'Its chain clusters.';
comment on column clusters.entry_count is 'Entries with an assembly in it.';
comment on column clusters.assembly_count is 'Its assemblies, monomers too.';
comment on column clusters.oligomer_count is 'Its assemblies of two or more chains.';
comment on column clusters.content_hash is 'Changes whenever one of its oligomers does.';
