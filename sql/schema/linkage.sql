create table if not exists linkage (
    cluster_id varchar not null,
    step integer not null,
    qs_score double not null,
    position integer not null,
    assembly_a varchar not null,
    assembly_b varchar not null,
    left_size integer not null,
    right_size integer not null
);

comment on table linkage is 'One row per merge in the complete-linkage tree of a sequence cluster. With the leaves in the order of the dendrogram, each merge closes the gap between two neighbours.';
comment on column linkage.cluster_id is 'The sequence cluster.';
comment on column linkage.step is 'The order of the merge, from 0.';
comment on column linkage.qs_score is 'The lowest qs_global between the two sides.';
comment on column linkage.position is 'The place of assembly_b among the leaves, from 0; assembly_a is just before it.';
comment on column linkage.assembly_a is 'The last leaf of the left side.';
comment on column linkage.assembly_b is 'The first leaf of the right side.';
comment on column linkage.left_size is 'The leaves of the left side.';
comment on column linkage.right_size is 'The leaves of the right side.';
