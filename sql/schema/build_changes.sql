create table if not exists build_changes (
    id varchar not null,
    change varchar not null
);

comment on table build_changes is 'One row per entry that was added, revised or removed by the last build that did any of these.';
comment on column build_changes.id is 'The entry.';
comment on column build_changes.change is 'added, revised or removed.';
