create table if not exists sources (
    path varchar not null,
    size bigint not null,
    modified_ns bigint not null,
    is_current boolean not null
);

comment on table sources is 'One row per file that a build has dealt with, whether or not it gave an entry.';
comment on column sources.path is 'Its absolute path.';
comment on column sources.size is 'Its size in bytes.';
comment on column sources.modified_ns is 'Its time of modification, in nanoseconds since 1970.';
comment on column sources.is_current is 'False if it has not been read, or not by the present method.';
