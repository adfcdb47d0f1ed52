-- The tables and views that users see, and their own, each with its columns of text.
select table_name as name, coalesce(list(column_name) filter (data_type = 'VARCHAR'), []) as text_columns
from information_schema.columns
where table_catalog = current_database() and table_schema = 'main'
group by table_name
order by table_name;
