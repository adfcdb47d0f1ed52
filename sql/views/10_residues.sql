create or replace view residues as
with unpacked as (
    select
        entry_id,
        chain_id,
        auth_chain_id,
        sequence,
        nucleotides,
        unnest(positions)::integer as residue_index,
        unnest(auth_offsets) as auth_offset,
        unnest(insertion_codes) as insertion_code
    from build.chain_lists()
)
select
    entry_id,
    chain_id,
    auth_chain_id,
    residue_index + 1 as position,
    sequence[residue_index + 1] as amino_acid,
    residue_index + auth_offset as auth_number,
    trim(chr(insertion_code)) as insertion_code,
    nucleotides[residue_index + 1] as nucleotide
from build.entry_ids()
join unpacked using (entry_id);

comment on view residues is 'One row per observed residue of a deposited chain.';
comment on column residues.entry_id is 'The entry.';
comment on column residues.chain_id is 'The chain.';
comment on column residues.auth_chain_id is 'Its author id.';
comment on column residues.position is 'Its place in the deposited sequence, from 1.';
comment on column residues.amino_acid is 'Its letter; that of its parent if it is modified; null for a nucleotide.';
comment on column residues.auth_number is 'Its author number.';
comment on column residues.insertion_code is 'Its insertion code, or empty.';
comment on column residues.nucleotide is 'The same letter for a nucleotide; null for an amino acid.';
