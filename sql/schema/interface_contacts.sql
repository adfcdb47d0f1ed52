create table if not exists interface_contacts (
    interface_id varchar not null,
    entry_id varchar not null,
    interface_index integer not null,
    chain_a varchar not null,
    chain_b varchar not null,
    chain_index_a integer not null,
    chain_index_b integer not null,
    operator double[] not null,
    contact_count integer not null,
    positions_a usmallint[] not null,
    positions_b usmallint[] not null,
    distances usmallint[] not null,
    pair_kind varchar
);

comment on table interface_contacts is 'One row per distinct interface, with its contacts as lists. The views interfaces and contacts read it.';
comment on column interface_contacts.interface_id is 'The entry id and a number: 4hhb-i1 between two proteins, and 1lcd-j1 for any other kind.';
comment on column interface_contacts.entry_id is 'The entry.';
comment on column interface_contacts.interface_index is 'That number less one.';
comment on column interface_contacts.chain_a is 'The first chain, where it was deposited.';
comment on column interface_contacts.chain_b is 'The second chain, moved by the operator.';
comment on column interface_contacts.chain_index_a is 'The first chain, by its place in the entry.';
comment on column interface_contacts.chain_index_b is 'The second chain, by its place in the entry.';
comment on column interface_contacts.operator is 'The 3 × 4 matrix, by rows, that moves the second chain.';
comment on column interface_contacts.contact_count is 'Residue pairs whose Cβ or C3′ atoms are under 12 Å apart. With a nucleic acid or peptide it may be 0.';
comment on column interface_contacts.positions_a is 'For each contact, an index in the first chain''s sequence, from 0; sorted.';
comment on column interface_contacts.positions_b is 'For each contact, an index in the second chain''s sequence.';
comment on column interface_contacts.distances is 'For each contact, in 0.001 Å.';
comment on column interface_contacts.pair_kind is 'The two polymers, of protein, trace, peptide, DNA and RNA and in that order, as protein-DNA.';
