-- Takes the items in `stale` off the record, with their failures, and records those that are due as unfinished.
delete from skipped
where (source, kind, reason) in (select (source, kind, reason) from build.failures semi join stale using (stage, item));

delete from build.failures where (stage, item) in (select (stage, item) from stale);
delete from build.items where (stage, item) in (select (stage, item) from stale);
insert into build.items by name select stage, item, version from stale where is_due order by item;
