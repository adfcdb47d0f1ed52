create table if not exists cluster_spreads (
    cluster_id varchar not null,
    lowest_score double not null,
    lowest_author_score double,
    lowest_entry_score double,
    content_hash varchar not null
);

comment on table cluster_spreads is 'One row per sequence cluster with two or more oligomers: how unlike they get.';
comment on column cluster_spreads.cluster_id is 'The sequence cluster.';
comment on column cluster_spreads.lowest_score is 'The lowest qs_global of any pair.';
comment on column cluster_spreads.lowest_author_score is 'The same among author-determined assemblies; null if there are not two.';
comment on column cluster_spreads.lowest_entry_score is 'The lowest, over pairs of entries, of the best qs_global between them; null if there are not two.';
comment on column cluster_spreads.content_hash is 'That of the cluster when it was linked.';
