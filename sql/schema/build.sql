create schema if not exists build;

create table if not exists build.items (
    stage varchar not null,
    item varchar not null,
    input_hash varchar,
    version varchar not null
);

comment on table build.items is 'One row per item of a stage, such as an entry or a cluster. It is redone when its inputs or the version change.';
comment on column build.items.stage is 'The stage.';
comment on column build.items.item is 'Its name; all, for a stage that is redone as a whole.';
comment on column build.items.input_hash is 'A hash of what it was done from; null if it is unfinished.';
comment on column build.items.version is 'The version of the method.';

create table if not exists build.failures (
    stage varchar not null,
    item varchar not null,
    source varchar not null,
    kind varchar not null,
    reason varchar not null
);

comment on table build.failures is 'One row per item on which a worker crashed or failed. The next build tries it again.';
comment on column build.failures.stage is 'The stage.';
comment on column build.failures.item is 'The item.';
comment on column build.failures.source is 'As in skipped.';
comment on column build.failures.kind is 'As in skipped.';
comment on column build.failures.reason is 'As in skipped.';

create table if not exists build.sources (
    path varchar not null,
    claim varchar not null
);

comment on table build.sources is 'One row per file that a build has dealt with, whether or not it gave an entry.';
comment on column build.sources.path is 'Its absolute path.';
comment on column build.sources.claim is 'The id that it would have, which is an item of the stage ingest.';

create table if not exists build.readings (
    entry_id varchar not null,
    claim varchar not null,
    home varchar not null,
    reader varchar not null,
    reading_id uuid not null
);

comment on table build.readings is 'One row per entry: how it was read.';
comment on column build.readings.entry_id is 'The entry.';
comment on column build.readings.claim is 'The id of its file. Poses share one.';
comment on column build.readings.home is 'Where a build expects that file. It follows a folder that moves, even if the file has gone.';
comment on column build.readings.reader is 'The version of the stage ingest, and any --breaks.';
comment on column build.readings.reading_id is 'New whenever the entry''s rows are written, which is how later stages know.';

create table if not exists build.chain_clusters (
    sequence_id varchar not null,
    representative varchar not null
);

comment on table build.chain_clusters is 'One row per sequence of a current entry: what MMseqs2 found.';
comment on column build.chain_clusters.sequence_id is 'The sequence.';
comment on column build.chain_clusters.representative is 'The longest of its cluster.';

create table if not exists build.sequence_links (
    stage varchar not null,
    version varchar not null,
    sequence_hash ubigint not null,
    links ubigint[]
);

comment on table build.sequence_links is 'One row per sequence that a stage has grouped, so that an update searches only new ones.';
comment on column build.sequence_links.stage is 'cluster or families.';
comment on column build.sequence_links.version is 'That of the stage.';
comment on column build.sequence_links.sequence_hash is 'A hash of the sequence without its tags.';
comment on column build.sequence_links.links is 'The shorter sequences that are alike enough to join it; null if it has never led a group.';

create table if not exists build.scored (
    assembly_id varchar not null,
    cluster_id varchar not null,
    reading_id uuid not null,
    version varchar not null
);

comment on table build.scored is 'One row per oligomer that may have scores: what they were made from.';
comment on column build.scored.assembly_id is 'The assembly.';
comment on column build.scored.cluster_id is 'Its sequence cluster.';
comment on column build.scored.reading_id is 'That of its entry.';
comment on column build.scored.version is 'The version of the stage score.';

create table if not exists build.measured (
    interface_id varchar not null,
    entry_id varchar not null,
    symmetry_operator varchar,
    unjudged_reason varchar
);

comment on table build.measured is 'One row per measured interface: what the stage classify needs beside its features.';
comment on column build.measured.interface_id is 'The interface.';
comment on column build.measured.entry_id is 'Its entry.';
comment on column build.measured.symmetry_operator is 'As in interface_scores.';
comment on column build.measured.unjudged_reason is 'As in interface_scores.';

create table if not exists build.alignment_matches (
    sequence_id varchar not null,
    source varchar not null,
    content_hash varchar not null
);

comment on table build.alignment_matches is 'One row per sequence and alignment of it.';
comment on column build.alignment_matches.sequence_id is 'The sequence.';
comment on column build.alignment_matches.source is 'The path of the alignment; within the folder of searched alignments if it is one of those.';
comment on column build.alignment_matches.content_hash is 'A hash of the alignment.';
