-- The file's tables and views. DuckDB ignores the case of their names.
select lower(table_schema || '.' || table_name), case when table_type = 'VIEW' then 'view' else 'table' end
from information_schema.tables
where table_catalog = current_database();
