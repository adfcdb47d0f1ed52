-- Every chain has as many residues and atoms stored as it says; in a light copy, an atom for each residue.
select entry_id, chain_id
from chains
left join coordinates using (entry_id, chain_index)
where residue_count <> coalesce(len(positions), 0)
    or coalesce(list_sum(atom_counts), 0)
        <> if(exists (from duckdb_tables() where (schema_name, table_name) = ('build', 'light_copy')), residue_count, atom_count);
