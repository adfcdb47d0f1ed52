-- The database's tables and views. An unpacked view has a row for each residue, atom or contact: billions in the PDB.
select table_name as name, table_type = 'VIEW' and bool_or(column_name in ('position', 'position_a')) as is_unpacked
from information_schema.tables
join information_schema.columns using (table_catalog, table_schema, table_name)
where table_catalog = current_database()
group by table_name, table_type
order by table_name;
