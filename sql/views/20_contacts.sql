create or replace view contacts as
with unpacked as (
    select
        interface_id,
        contacts.entry_id,
        chain_a,
        chain_b,
        a,
        b,
        unnest(positions_a)::integer as index_a,
        unnest(positions_b)::integer as index_b,
        unnest(distances) / 1000 as distance
    from interface_contacts as contacts
    join build.chain_lists() as a on a.entry_id = contacts.entry_id and a.chain_index = chain_index_a
    join build.chain_lists() as b on b.entry_id = contacts.entry_id and b.chain_index = chain_index_b
),
placed as (
    select *, build.residue_place(a.positions, index_a) as place_a, build.residue_place(b.positions, index_b) as place_b
    from unpacked
)
select
    interface_id,
    entry_id,
    chain_a,
    index_a + 1 as position_a,
    a.sequence[index_a + 1] as amino_acid_a,
    a.auth_chain_id as auth_chain_a,
    index_a + a.auth_offsets[place_a] as auth_number_a,
    trim(chr(a.insertion_codes[place_a])) as insertion_code_a,
    chain_b,
    index_b + 1 as position_b,
    b.sequence[index_b + 1] as amino_acid_b,
    b.auth_chain_id as auth_chain_b,
    index_b + b.auth_offsets[place_b] as auth_number_b,
    trim(chr(b.insertion_codes[place_b])) as insertion_code_b,
    distance,
    a.nucleotides[index_a + 1] as nucleotide_a,
    b.nucleotides[index_b + 1] as nucleotide_b
from build.entry_ids()
join placed using (entry_id);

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
