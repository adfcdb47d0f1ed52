create table if not exists sequences (
    sequence_id varchar not null,
    sequence varchar not null,
    is_identified boolean not null,
    chain_cluster_id varchar
);

comment on table sequences is 'One row per distinct amino-acid sequence.';
comment on column sequences.sequence_id is 'A hash of the sequence.';
comment on column sequences.sequence is 'As deposited, or as observed where the file gives none. X is unknown, and a D-protein is in lower case.';
comment on column sequences.is_identified is 'False if nearly every residue is unknown.';
comment on column sequences.chain_cluster_id is 'The sequence_id of the longest sequence of its cluster, at 90% identity over 80% of both, expression tags aside.';
