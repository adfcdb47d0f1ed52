create or replace view residue_areas as
with unpacked as (
    select
        entry_id,
        lists.chain_id,
        auth_chain_id,
        sequence,
        nucleotides,
        unnest(positions)::integer as residue_index,
        unnest(auth_offsets) as auth_offset,
        unnest(insertion_codes) as insertion_code,
        unnest(areas) / 10 as area,
        unnest(secondary) as state
    from (from chain_areas semi join build.entry_ids() using (entry_id))
    join build.chain_lists() as lists using (entry_id, chain_index)
),
named as (
    select *, sequence[residue_index + 1] as amino_acid, nucleotides[residue_index + 1] as nucleotide from unpacked
)
select
    entry_id,
    chain_id,
    auth_chain_id,
    residue_index + 1 as position,
    amino_acid,
    residue_index + auth_offset as auth_number,
    trim(chr(insertion_code)) as insertion_code,
    case when nucleotide is null then ['coil', 'helix', 'strand'][state + 1] end as secondary_structure,
    area,
    build.reference_area(amino_acid, nucleotide) as reference_area,
    area > 0.25 * reference_area as is_surface,
    nucleotide
from build.entry_ids()
join named using (entry_id);

comment on view residue_areas is 'One row per observed residue of a protein, peptide or nucleic acid: its accessible area with the chain on its own.';
comment on column residue_areas.entry_id is 'The entry.';
comment on column residue_areas.chain_id is 'The chain.';
comment on column residue_areas.auth_chain_id is 'Its author id.';
comment on column residue_areas.position is 'The residue''s place in the deposited sequence, from 1.';
comment on column residue_areas.amino_acid is 'Its letter; null for a nucleotide.';
comment on column residue_areas.auth_number is 'Its author number.';
comment on column residue_areas.insertion_code is 'Its insertion code, or empty.';
comment on column residue_areas.secondary_structure is 'coil, helix or strand, from the hydrogen bonds within the chain; null for a nucleotide.';
comment on column residue_areas.area is 'In Å².';
comment on column residue_areas.reference_area is 'That of its type in an extended Ala-X-Ala; for a nucleotide, between two that lack their bases.';
comment on column residue_areas.is_surface is 'Whether it has over 25% of that, as both papers define the surface. Bertoni calls the others the core.';
comment on column residue_areas.nucleotide is 'Its letter if it is a nucleotide.';
