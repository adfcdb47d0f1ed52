-- DuckDB hands a filter to the other tables of a join only if it is an equality. But the ids in the smaller side of a join
-- reach the tables of the larger. So a view takes its entry_id from these, and a list or a subquery narrows all of it.
create or replace macro build.entry_ids() as table
select entry_id from entries;

comment on macro table build.entry_ids is 'One row per entry: its id.';
