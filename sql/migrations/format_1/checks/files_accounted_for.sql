-- Every file read is an entry or was skipped.
select path
from sources
where path not in (select source from entries) and path not in (select source from skipped);
