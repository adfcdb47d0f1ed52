-- Deletes the records of files whose entries now come from another file.
delete from sources
where path not in (select source from entries) and path not in (select source from skipped where kind = 'file');
