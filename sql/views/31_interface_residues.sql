create or replace view interface_residues as
with sides as (
    select
        interface_id,
        entry_id,
        unnest(['a', 'b']) as side,
        unnest([chain_index_a, chain_index_b]) as chain_index,
        unnest([burial.positions_a, burial.positions_b]) as touching,
        unnest([buried_a, buried_b]) as buried,
        unnest([core_a, core_b]) as core
    from interface_burial as burial
    join interface_contacts using (interface_id, entry_id)
),
unpacked as (
    select * exclude (touching, buried), unnest(touching)::integer as residue_index, unnest(buried) / 10 as buried_area
    from sides
    join (select entry_id, chain_index, areas from chain_areas semi join build.entry_ids() using (entry_id)) using (entry_id, chain_index)
    join build.chain_lists() using (entry_id, chain_index)
),
placed as (
    select
        *,
        build.residue_place(positions, residue_index) as place,
        sequence[residue_index + 1] as amino_acid,
        nucleotides[residue_index + 1] as nucleotide
    from unpacked
),
sized as (
    select *, areas[place] / 10 as area, 0.25 * build.reference_area(amino_acid, nucleotide) as surface_area from placed
)
select
    interface_id,
    entry_id,
    side,
    chain_id,
    auth_chain_id,
    residue_index + 1 as position,
    amino_acid,
    residue_index + auth_offsets[place] as auth_number,
    trim(chr(insertion_codes[place])) as insertion_code,
    area,
    buried_area,
    area > surface_area as is_surface,
    list_contains(core, residue_index) as is_core,
    case
        when buried_area > surface_area and area - buried_area < surface_area then 'interface'
        when area > surface_area then 'surface'
        else 'core'
    end as region,
    nucleotide
from build.entry_ids()
join sized using (entry_id);

comment on view interface_residues is 'One row per residue that loses area in a distinct interface.';
comment on column interface_residues.interface_id is 'The interface.';
comment on column interface_residues.entry_id is 'The entry. A filter on it is the quickest.';
comment on column interface_residues.side is 'a for the interface''s first chain, b for its second.';
comment on column interface_residues.chain_id is 'That chain.';
comment on column interface_residues.auth_chain_id is 'Its author id.';
comment on column interface_residues.position is 'The residue''s place in the deposited sequence, from 1.';
comment on column interface_residues.amino_acid is 'Its letter; null for a nucleotide.';
comment on column interface_residues.auth_number is 'Its author number.';
comment on column interface_residues.insertion_code is 'Its insertion code, or empty.';
comment on column interface_residues.area is 'Its accessible area with the chain on its own, in Å².';
comment on column interface_residues.buried_area is 'The part of that which this interface buries.';
comment on column interface_residues.is_surface is 'Whether it is over 25% accessible with the chain on its own.';
comment on column interface_residues.is_core is 'Fukasawa''s interface core: a surface residue that loses over 95% of its area.';
comment on column interface_residues.region is 'Bertoni''s class: interface if it loses over 25% of its reference area and keeps under 25%; otherwise surface, or the protein''s core.';
comment on column interface_residues.nucleotide is 'Its letter if it is a nucleotide.';
