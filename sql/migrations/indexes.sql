-- The file's indexes: the table of each, and the statements that drop it and make it.
select
    schema_name || '.' || table_name,
    format('drop index "{}"."{}"', replace(schema_name, '"', '""'), replace(index_name, '"', '""')),
    sql
from duckdb_indexes()
where database_name = current_database();
