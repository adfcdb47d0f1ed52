create table if not exists stage_versions (
    stage varchar not null,
    version varchar not null,
    input_hash varchar
);

comment on table stage_versions is 'One row per stage: the method that made its stored results, which are redone when it changes.';
comment on column stage_versions.stage is 'The stage.';
comment on column stage_versions.version is 'The version of its method.';
comment on column stage_versions.input_hash is 'A hash of what the stage last worked on, where it is redone as a whole.';
