create or replace view ligand_atoms as
with unpacked as (
    select *, generate_subscripts(b_factors, 1) as serial, unnest(string_split(atom_names, ' ')) as atom_name
    from ligand_residues
)
select
    ligand_id,
    entry_id,
    component_id,
    auth_number,
    atom_name,
    split_part(elements, ' ', serial) as element,
    xyz[3 * serial - 2] / 1000 as x,
    xyz[3 * serial - 1] / 1000 as y,
    xyz[3 * serial] / 1000 as z,
    b_factors[serial] / 100 as b_factor
from unpacked;

comment on view ligand_atoms is 'One row per heavy atom of a deposited ligand, metal or glycan.';
comment on column ligand_atoms.ligand_id is 'The ligand.';
comment on column ligand_atoms.entry_id is 'Its entry.';
comment on column ligand_atoms.component_id is 'That of its residue.';
comment on column ligand_atoms.auth_number is 'The author number of its residue.';
comment on column ligand_atoms.atom_name is 'Its name.';
comment on column ligand_atoms.element is 'Its symbol.';
comment on column ligand_atoms.x is 'In Å, as deposited.';
comment on column ligand_atoms.y is 'In Å.';
comment on column ligand_atoms.z is 'In Å.';
comment on column ligand_atoms.b_factor is 'In Å², or whatever the file keeps in that column.';
