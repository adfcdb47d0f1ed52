-- One row per entry with a graph. Five numbers for each interface that recurs or fails to: its index, then the other
-- crystal forms with and without it, and the homologues with and without it.
with counts as (
    select
        entry_id,
        flatten(list(
            [interface_index, other_forms, other_forms_known - other_forms, homologues, homologues_known - homologues]
            order by interface_index
        )) as recurrence
    from interface_recurrence
    join interface_contacts using (entry_id, interface_id)
    where other_forms_known + homologues_known > 0
    group by entry_id
)
select entry_id, coalesce(recurrence, []) as recurrence, len(edges) // 3 as edge_count
from build.lattices
left join counts using (entry_id)
order by entry_id;
