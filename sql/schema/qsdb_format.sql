create table if not exists qsdb_format (
    version integer not null,
    is_complete boolean not null,
    written_by varchar,
    signature varchar
);

comment on table qsdb_format is 'One row: what wrote this file, and whether its last build finished.';
comment on column qsdb_format.version is 'The format version.';
comment on column qsdb_format.is_complete is 'False while a build is writing the file.';
comment on column qsdb_format.written_by is 'The version of qsdb.';
comment on column qsdb_format.signature is 'A hash of the inputs and methods of the last build.';
