-- The measured interfaces of the entries in $entries.
select *
from build.measured
join interface_features using (interface_id, entry_id)
where entry_id in (select unnest($entries))
order by entry_id, interface_id;
