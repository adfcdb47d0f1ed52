create table if not exists mixed_trees (
    node integer not null,
    is_root boolean not null,
    feature varchar,
    threshold double,
    low integer,
    high integer,
    missing integer,
    value double not null
);

comment on table mixed_trees is 'One row per node of the classifier''s trees for interfaces of peptides and nucleic acids.';
comment on column mixed_trees.node is 'As in classifier_trees.';
comment on column mixed_trees.is_root is 'As in classifier_trees.';
comment on column mixed_trees.feature is 'The column of mixed_features that it tests; null for a leaf.';
comment on column mixed_trees.threshold is 'As in classifier_trees.';
comment on column mixed_trees.low is 'As in classifier_trees.';
comment on column mixed_trees.high is 'As in classifier_trees.';
comment on column mixed_trees.missing is 'As in classifier_trees.';
comment on column mixed_trees.value is 'As in classifier_trees.';
