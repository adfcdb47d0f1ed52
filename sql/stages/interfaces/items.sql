-- One item per entry with a chain that has atoms. It costs its atoms.
select entry_id as item, reading_id::varchar as inputs, sum(atom_count)::bigint as cost, $is_requested as is_requested
from chains
join build.readings using (entry_id)
where atom_count > 0
group by entry_id, reading_id
order by entry_id;
