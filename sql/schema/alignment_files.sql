create table if not exists alignment_files (
    source varchar not null,
    size bigint not null,
    modified_ns bigint not null,
    content_hash varchar,
    query varchar,
    sequences integer,
    reason varchar
);

comment on table alignment_files is 'One row per file in the folder of alignments that a build was last given.';
comment on column alignment_files.source is 'Its path.';
comment on column alignment_files.size is 'Its size in bytes.';
comment on column alignment_files.modified_ns is 'Its time of modification. It is read again when this or its size changes.';
comment on column alignment_files.content_hash is 'A hash of its columns and headers.';
comment on column alignment_files.query is 'Its first sequence, by which chains are matched to it.';
comment on column alignment_files.sequences is 'Its number of sequences.';
comment on column alignment_files.reason is 'Why it cannot be used; null if it can.';
