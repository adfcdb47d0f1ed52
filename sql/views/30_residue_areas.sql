create or replace view residue_areas as
with unpacked as (
    select
        entry_id,
        chain_id,
        unnest(positions)::integer + 1 as position,
        unnest(areas) / 10 as area,
        unnest(secondary) as state
    from chain_areas
    join coordinates using (entry_id, chain_index)
)
select
    entry_id,
    chain_id,
    auth_chain_id,
    position,
    amino_acid,
    auth_number,
    insertion_code,
    case when nucleotide is null then ['coil', 'helix', 'strand'][state + 1] end as secondary_structure,
    area,
    -- An unknown residue counts as alanine, and any other base as adenine.
    case
        when nucleotide is null then [
            108.76, 238.17, 145.01, 142.76, 132.20, 178.83, 174.18, 81.09, 182.97, 175.73,
            179.56, 204.98, 193.10, 199.88, 137.21, 118.34, 140.60, 249.19, 214.19, 151.97
        ][greatest(instr('ARNDCQEGHILKMFPSTWYV', upper(amino_acid)), 1)]
        else [321, 291, 331, 310, 287][greatest(instr('ACGTU', nucleotide), 1)]
    end::double as reference_area,
    area > 0.25 * reference_area as is_surface,
    nucleotide
from unpacked
join residues using (entry_id, chain_id, position);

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
