create table if not exists skipped (
    source varchar not null,
    reason varchar not null,
    kind varchar not null,
    entry_id varchar
);

comment on table skipped is 'One row per file, assembly or chain left out, and per note on how a file was read.';
comment on column skipped.source is 'The path of a file, the id of an entry, assembly or cluster, or an entry id and chain id as 4hhb:A.';
comment on column skipped.reason is 'Why it was left out.';
comment on column skipped.kind is 'file, assembly, chain or note; or the name of a later stage that could not treat it.';
comment on column skipped.entry_id is 'The stored entry that it is part of; null for a file.';
