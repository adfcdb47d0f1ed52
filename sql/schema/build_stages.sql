create table if not exists build_stages (
    stage varchar not null,
    items bigint not null,
    cpu_seconds double not null,
    wall_seconds double not null
);

comment on table build_stages is 'One row per stage of the last build that changed the file.';
comment on column build_stages.stage is 'ingest, cluster, membership, score, link, interfaces, model, classify, families, recurrence, verdicts, alignments, matching or evolution.';
comment on column build_stages.items is 'Files read, sequences clustered, pairs scored, clusters linked, and so on.';
comment on column build_stages.cpu_seconds is 'CPU time, workers included.';
comment on column build_stages.wall_seconds is 'Elapsed time.';
