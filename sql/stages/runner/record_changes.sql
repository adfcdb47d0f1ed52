-- How the entries differ from entries_before. A build that changed none keeps the record of the last one that did.
create or replace temporary table found_changes as
select
    entry_id as id,
    case when before.sha256 is null then 'added' when entries.sha256 is null then 'removed' else 'revised' end as change
from entries
full join entries_before as before using (entry_id)
where entries.sha256 is distinct from before.sha256;

delete from build_changes where exists (from found_changes);
insert into build_changes select * from found_changes order by id;
select * from found_changes order by id;
