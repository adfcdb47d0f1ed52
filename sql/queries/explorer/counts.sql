-- One row: how much the database holds.
select
    (select count(*) from entries) as entries,
    (select count(*) from assemblies) as assemblies,
    (select count(*) from complexes) as complexes,
    (select count(*) from complexes where supported_state_count > 1) as multistate_complexes,
    (select min(entry_id) from entries) as example_entry_id;
