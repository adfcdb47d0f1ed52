-- Forgets the files of the claims in `stale`.
delete from skipped
where kind = 'file' and source in (select path from build.sources where claim in (select item from stale));

delete from build.sources where claim in (select item from stale);
