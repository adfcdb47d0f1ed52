-- The tables of $rows rows or more, with deleted ones counted, and their columns of ids.
select
    schema_name || '.' || table_name,
    estimated_size,
    coalesce(list(column_name) filter (regexp_matches(column_name, '(_id|^accession|^item|^assembly_[ab])$')), [])
from duckdb_tables()
join duckdb_columns() using (database_name, schema_name, table_name)
where database_name = current_database() and estimated_size >= $rows
group by all;
