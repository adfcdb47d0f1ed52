-- Every chain has as many residues and atoms stored as it says.
select entry_id, chain_id
from chains
left join coordinates using (entry_id, chain_index)
where residue_count <> coalesce(len(positions), 0) or atom_count <> coalesce(list_sum(atom_counts), 0);
