-- One row per file that gave entries.
select claim, min(home) as home, min(sha256) as sha256, min(reader) as reader, count(*) as entry_count
from build.readings
join entries using (entry_id)
group by claim
order by claim;
