create table if not exists interface_scores (
    interface_id varchar not null,
    entry_id varchar not null,
    symmetry_operator varchar,
    log_odds double,
    unjudged_reason varchar
);

comment on table interface_scores is 'One row per distinct interface: what the classifier makes of its structure alone. The view interfaces reads it.';
comment on column interface_scores.interface_id is 'The interface.';
comment on column interface_scores.entry_id is 'Its entry.';
comment on column interface_scores.symmetry_operator is 'Its operator in fractional coordinates; null if it is none of the crystal''s.';
comment on column interface_scores.log_odds is 'Of its being biological, as classifier_log_odds or mixed_log_odds gives them; null if it is not judged.';
comment on column interface_scores.unjudged_reason is 'Why the classifier gives it no probability.';
