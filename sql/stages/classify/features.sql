-- The measured interfaces of the entries in $entries. Only those between proteins have features.
select *
from build.measured
left join interface_features using (interface_id, entry_id)
where entry_id in (select unnest($entries))
order by entry_id, interface_id;
