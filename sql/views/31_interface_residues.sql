create or replace view interface_residues as
with sides as (
    select interface_id, entry_id, 'a' as side, chain_a as chain_id, positions_a, buried_a, core_a
    from interface_burial
    join (select interface_id, entry_id, chain_a from interface_contacts) using (interface_id, entry_id)
    union all
    select interface_id, entry_id, 'b', chain_b, positions_b, buried_b, core_b
    from interface_burial
    join (select interface_id, entry_id, chain_b from interface_contacts) using (interface_id, entry_id)
),
unpacked as (
    select
        interface_id,
        entry_id,
        side,
        chain_id,
        unnest(positions_a)::integer + 1 as position,
        unnest(buried_a) / 10 as buried_area,
        core_a as core
    from sides
)
select
    interface_id,
    entry_id,
    side,
    chain_id,
    auth_chain_id,
    position,
    amino_acid,
    auth_number,
    insertion_code,
    area,
    buried_area,
    is_surface,
    list_contains(core, position - 1) as is_core,
    case
        when buried_area > 0.25 * reference_area and area - buried_area < 0.25 * reference_area then 'interface'
        when is_surface then 'surface'
        else 'core'
    end as region,
    nucleotide
from unpacked
join residue_areas using (entry_id, chain_id, position);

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
