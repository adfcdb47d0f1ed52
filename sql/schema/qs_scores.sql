create table if not exists qs_scores (
    cluster_id varchar not null,
    assembly_a varchar not null,
    assembly_b varchar not null,
    qs_global double not null,
    qs_best double not null
);

comment on table qs_scores is 'One row per unordered pair of oligomers in a sequence cluster.';
comment on column qs_scores.cluster_id is 'Their sequence cluster.';
comment on column qs_scores.assembly_a is 'The one whose id sorts first.';
comment on column qs_scores.assembly_b is 'The other.';
comment on column qs_scores.qs_global is 'The QS-score, from 0 to 1.';
comment on column qs_scores.qs_best is 'The same without the contacts of residues that have no partner.';
