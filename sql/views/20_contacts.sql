create or replace view contacts as
with unpacked as (
    select
        interface_id,
        entry_id,
        chain_a,
        chain_b,
        unnest(positions_a)::integer + 1 as position_a,
        unnest(positions_b)::integer + 1 as position_b,
        unnest(distances) / 1000 as distance
    from interface_contacts
)
select
    interface_id,
    unpacked.entry_id,
    chain_a,
    position_a,
    a.amino_acid as amino_acid_a,
    a.auth_chain_id as auth_chain_a,
    a.auth_number as auth_number_a,
    a.insertion_code as insertion_code_a,
    chain_b,
    position_b,
    b.amino_acid as amino_acid_b,
    b.auth_chain_id as auth_chain_b,
    b.auth_number as auth_number_b,
    b.insertion_code as insertion_code_b,
    distance,
    a.nucleotide as nucleotide_a,
    b.nucleotide as nucleotide_b
from unpacked
-- Outer joins keep the planner from pairing all of an entry's residues first.
left join residues as a on a.entry_id = unpacked.entry_id and a.chain_id = chain_a and a.position = position_a
left join residues as b on b.entry_id = unpacked.entry_id and b.chain_id = chain_b and b.position = position_b;

comment on view contacts is 'One row per residue pair of a distinct interface whose Cβ atoms (Cα for glycine and in a trace, C3′ for a nucleotide) are under 12 Å apart.';
comment on column contacts.interface_id is 'The interface.';
comment on column contacts.entry_id is 'The entry. A filter on it is the quickest.';
comment on column contacts.chain_a is 'The first chain.';
comment on column contacts.position_a is 'The place of the first residue in its deposited sequence, from 1.';
comment on column contacts.amino_acid_a is 'Its letter; null for a nucleotide.';
comment on column contacts.auth_chain_a is 'The author id of its chain.';
comment on column contacts.auth_number_a is 'Its author number.';
comment on column contacts.insertion_code_a is 'Its insertion code, or empty.';
comment on column contacts.chain_b is 'The second chain.';
comment on column contacts.position_b is 'The place of the second residue in its deposited sequence, from 1.';
comment on column contacts.amino_acid_b is 'Its letter; null for a nucleotide.';
comment on column contacts.auth_chain_b is 'The author id of its chain.';
comment on column contacts.auth_number_b is 'Its author number.';
comment on column contacts.insertion_code_b is 'Its insertion code, or empty.';
comment on column contacts.distance is 'In Å.';
comment on column contacts.nucleotide_a is 'The letter of the first residue if it is a nucleotide.';
comment on column contacts.nucleotide_b is 'The same for the second.';
