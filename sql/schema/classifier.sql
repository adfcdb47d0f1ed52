create table if not exists classifier_trees (
    uses_b_factors boolean not null,
    node integer not null,
    is_root boolean not null,
    feature varchar,
    threshold double,
    low integer,
    high integer,
    missing integer,
    value double not null
);

comment on table classifier_trees is 'One row per node of the classifier''s two sets of trees. The leaves that an interface reaches add up to its log-odds.';
comment on column classifier_trees.uses_b_factors is 'Which set: that for interfaces with B-factor features, or that for the others.';
comment on column classifier_trees.node is 'Its number in the set.';
comment on column classifier_trees.is_root is 'Whether a tree starts here.';
comment on column classifier_trees.feature is 'The column of interface_features that it tests; null for a leaf.';
comment on column classifier_trees.threshold is 'What the feature is compared with.';
comment on column classifier_trees.low is 'The next node if the feature is at most the threshold.';
comment on column classifier_trees.high is 'The next node if it is above.';
comment on column classifier_trees.missing is 'The next node if it is null.';
comment on column classifier_trees.value is 'What a leaf adds; for another node, the mean of the leaves below it.';

create table if not exists classifier_weights (
    signal varchar not null,
    feature varchar not null,
    low double not null,
    centre double not null,
    high double not null,
    weight double not null
);

comment on table classifier_weights is 'One row per evolutionary feature: how it moves the log-odds, where it is known.';
comment on column classifier_weights.signal is 'fingerprint or covariation.';
comment on column classifier_weights.feature is 'A column of interface_evolution.';
comment on column classifier_weights.low is 'A lower value counts as this.';
comment on column classifier_weights.centre is 'The value that changes nothing.';
comment on column classifier_weights.high is 'A higher value counts as this.';
comment on column classifier_weights.weight is 'The log-odds added for each unit above the centre.';
