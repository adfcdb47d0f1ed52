-- The measured interfaces of the entries in $entries. A trace's has no features.
select *
from build.measured
left join (
    from interface_features where entry_id in (select unnest($entries))
    union all by name
    from mixed_features where entry_id in (select unnest($entries))
) using (interface_id, entry_id)
where entry_id in (select unnest($entries))
order by entry_id, interface_id;
