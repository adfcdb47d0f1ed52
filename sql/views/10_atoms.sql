create or replace view atoms as
with unpacked as (
    select
        entry_id,
        chain_id,
        origin,
        generate_subscripts(atom_names, 1) as serial,
        unnest(flatten([repeat([pair[1]], pair[2]) for pair in list_zip(positions, atom_counts)])) as residue_index,
        unnest(atom_names) as name_index,
        unnest(x_steps) as x_step,
        unnest(y_steps) as y_step,
        unnest(z_steps) as z_step,
        unnest(b_factors) as b_factor
    from coordinates
    join chains using (entry_id, chain_index)
)
select
    entry_id,
    chain_id,
    residue_index::integer + 1 as position,
    string_split(
        'N CA C O CB CG CG1 CG2 OG OG1 SG CD CD1 CD2 ND1 ND2 OD1 OD2 SD '
        || 'CE CE1 CE2 CE3 NE NE1 NE2 OE1 OE2 CH2 NH1 NH2 OH CZ CZ2 CZ3 NZ OXT '
        || 'OP3 P OP1 OP2 O5'' C5'' C4'' O4'' C3'' O3'' C2'' O2'' C1'' N9 C8 N7 C5 C7 C6 N6 O6 N1 C2 N2 O2 N3 C4 N4 O4',
        ' '
    )[name_index + 1] as atom_name,
    (origin[1] + sum(x_step) over earlier) / 1000 as x,
    (origin[2] + sum(y_step) over earlier) / 1000 as y,
    (origin[3] + sum(z_step) over earlier) / 1000 as z,
    b_factor / 100 as b_factor
from unpacked
window earlier as (partition by entry_id, chain_id order by serial rows unbounded preceding);

comment on view atoms is 'One row per heavy atom of a deposited chain. Filter it by entry_id: the PDB has billions.';
comment on column atoms.entry_id is 'The entry.';
comment on column atoms.chain_id is 'The chain.';
comment on column atoms.position is 'The place of its residue in the deposited sequence, from 1.';
comment on column atoms.atom_name is 'Its name in the parent amino acid or nucleotide.';
comment on column atoms.x is 'In Å, as deposited.';
comment on column atoms.y is 'In Å.';
comment on column atoms.z is 'In Å.';
comment on column atoms.b_factor is 'In Å², or whatever the file keeps in that column.';
