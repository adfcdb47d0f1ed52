-- Roughly the share of the file that holds nothing: free blocks, and the deleted rows of its largest table.
select
    free_blocks / total_blocks + 1 - (select count(*) + 1 from coordinates) / (estimated_size + 1)
from pragma_database_size() as sizes
join duckdb_tables() as tables using (database_name)
where database_name = current_database() and schema_name = 'main' and table_name = 'coordinates';
