-- One row: what the database holds, and what was skipped.
select
    (select count(*) from entries) as entries,
    (select count(*) from assemblies) as assemblies,
    (select count(*) from clusters) as clusters,
    (select count(*) from qs_scores) as scores,
    count(*) filter (kind = 'file') as files,
    first(source || ': ' || reason order by reason like 'its name%', source) filter (kind = 'file') as example,
    count(*) filter (kind = 'assembly') as parts,
    count(*) filter (kind = 'chain') as chains,
    count(*) filter (kind = 'note') as notes,
    min(source || ': ' || reason) filter (kind = 'note') as note
from skipped;
