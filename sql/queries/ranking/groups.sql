-- One row for each entry in $ids and each group of recurring interfaces that it has.
select distinct entry_id, group_id
from interface_groups
where entry_id in (select unnest($ids))
order by all;
