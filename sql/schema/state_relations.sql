create table if not exists state_relations (
    complex_id varchar not null,
    state_a varchar not null,
    state_b varchar not null,
    relation varchar not null,
    qs_global double not null,
    qs_best double
);

comment on table state_relations is 'One row per pair of a complex''s states that was compared: each with the six nearest by composition among the better attested.';
comment on column state_relations.complex_id is 'The complex.';
comment on column state_relations.state_a is 'The part, or the swapped one; otherwise the less attested.';
comment on column state_relations.state_b is 'The other.';
comment on column state_relations.relation is 'What state_a is to state_b: part of, another geometry, other partners or domain-swapped.';
comment on column state_relations.qs_global is 'Of their examples.';
comment on column state_relations.qs_best is 'The same on the chains and residues that both have; null for a monomer.';
