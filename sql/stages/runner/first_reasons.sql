-- Why the files in `given` were skipped; those that are meant as structures come first.
select source || ': ' || reason
from skipped
semi join given using (source)
order by reason like 'its name%', source
limit $limit;
