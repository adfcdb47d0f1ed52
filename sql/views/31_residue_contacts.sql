create or replace view residue_contacts as
with unpacked as (
    select
        interface_id,
        burial.entry_id,
        chain_a,
        chain_b,
        a,
        b,
        unnest(pair_positions_a)::integer as index_a,
        unnest(pair_positions_b)::integer as index_b,
        unnest(pair_bonds) as bonds
    from interface_burial as burial
    join interface_contacts using (interface_id, entry_id)
    join build.chain_lists() as a on a.entry_id = burial.entry_id and a.chain_index = chain_index_a
    join build.chain_lists() as b on b.entry_id = burial.entry_id and b.chain_index = chain_index_b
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
    index_a + a.auth_offsets[place_a] as auth_number_a,
    trim(chr(a.insertion_codes[place_a])) as insertion_code_a,
    chain_b,
    index_b + 1 as position_b,
    b.sequence[index_b + 1] as amino_acid_b,
    index_b + b.auth_offsets[place_b] as auth_number_b,
    trim(chr(b.insertion_codes[place_b])) as insertion_code_b,
    bonds & 1 > 0 as is_hydrogen_bond,
    bonds & 2 > 0 as is_salt_bridge,
    bonds & 4 > 0 as is_hydrophobic,
    bonds & 8 > 0 as is_aromatic,
    bonds & 16 > 0 as is_pi_cation,
    bonds & 32 > 0 as is_contact_pair,
    a.nucleotides[index_a + 1] as nucleotide_a,
    b.nucleotides[index_b + 1] as nucleotide_b
from build.entry_ids()
join placed using (entry_id);

comment on view residue_contacts is 'One row per residue pair of a distinct interface that has heavy atoms under 5.5 Å apart.';
comment on column residue_contacts.interface_id is 'The interface.';
comment on column residue_contacts.entry_id is 'The entry. A filter on it is the quickest.';
comment on column residue_contacts.chain_a is 'The first chain.';
comment on column residue_contacts.position_a is 'The place of the first residue in its deposited sequence, from 1.';
comment on column residue_contacts.amino_acid_a is 'Its letter; null for a nucleotide.';
comment on column residue_contacts.auth_number_a is 'Its author number.';
comment on column residue_contacts.insertion_code_a is 'Its insertion code, or empty.';
comment on column residue_contacts.chain_b is 'The second chain.';
comment on column residue_contacts.position_b is 'The place of the second residue in its deposited sequence, from 1.';
comment on column residue_contacts.amino_acid_b is 'Its letter; null for a nucleotide.';
comment on column residue_contacts.auth_number_b is 'Its author number.';
comment on column residue_contacts.insertion_code_b is 'Its insertion code, or empty.';
comment on column residue_contacts.is_hydrogen_bond is 'A donor and an acceptor within 3.5 Å, each 90° or more from the other''s bonds.';
comment on column residue_contacts.is_salt_bridge is 'A side-chain N of K or R within 4 Å of a side-chain O of D or E, or of a free O of a phosphate.';
comment on column residue_contacts.is_hydrophobic is 'Two carbon or sulphur atoms, neither bonded to N or O, within 4.5 Å.';
comment on column residue_contacts.is_aromatic is 'Two rings, of side chains or bases, with atoms within 4.5 Å and centres within 6 Å.';
comment on column residue_contacts.is_pi_cation is 'A side-chain N of K or R within 4.5 Å of a ring, 6 Å of its centre and 45° of its normal.';
comment on column residue_contacts.is_contact_pair is 'Fukasawa''s contact pair: two surface residues with whole main chains, touching through atoms that both lose area.';
comment on column residue_contacts.nucleotide_a is 'The letter of the first residue if it is a nucleotide.';
comment on column residue_contacts.nucleotide_b is 'The same for the second.';
