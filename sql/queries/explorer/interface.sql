-- One row, if entry $entry has interface $interface: where its chains lie, and the ligands that touch each as deposited.
select
    chain_index_a,
    chain_index_b,
    operator,
    (select coalesce(list(ligand_index), []) from ligands where entry_id = $entry and chain_a in chain_ids) as ligands_a,
    (select coalesce(list(ligand_index), []) from ligands where entry_id = $entry and chain_b in chain_ids) as ligands_b
from interface_contacts
where entry_id = $entry and interface_id = $interface;
