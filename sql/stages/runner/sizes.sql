-- The tables of $rows rows or more, with deleted ones counted, and whether each has an entry_id.
select schema_name || '.' || table_name, estimated_size, bool_or(column_name = 'entry_id')
from duckdb_tables()
join duckdb_columns() using (database_name, schema_name, table_name)
where database_name = current_database() and estimated_size >= $rows
group by all;
