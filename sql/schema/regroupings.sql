create schema if not exists build;

create table if not exists build.regroupings (
    level varchar not null,
    change varchar not null,
    id varchar not null,
    other_ids varchar[] not null,
    entry_count integer not null
);

comment on table build.regroupings is 'One row per sequence cluster, complex or state that the last update merged from several, or split.';
comment on column build.regroupings.level is 'cluster, complex or state.';
comment on column build.regroupings.change is 'merged or split.';
comment on column build.regroupings.id is 'The new one that was merged, or the old one that was split.';
comment on column build.regroupings.other_ids is 'The old ones that it was merged from, or the new ones that it was split into.';
comment on column build.regroupings.entry_count is 'The entries concerned, of those stored both before and after.';
