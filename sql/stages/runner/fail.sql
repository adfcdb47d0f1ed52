-- Records the failure of the task whose items are in `failed`. Several tasks of one item may fail alike.
insert into skipped by name
select distinct source, reason, kind, entry_id::varchar as entry_id from failed anti join skipped using (source, reason, kind);

insert into build.failures by name select * exclude (entry_id) from failed;
