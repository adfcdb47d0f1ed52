-- One row per entry with a graph. Five numbers for each interface that recurs or fails to: its index, then the other
-- crystal forms with and without it, and the homologues with and without it. Counts from 16 up are rounded to four
-- bits, so that a new entry of a large family seldom has all the others judged again.
with rounded as (
    select
        entry_id,
        [interface_index] || [
            if(n < 16, n, round(n / 2 ** floor(log2(n) - 3)) * 2 ** floor(log2(n) - 3))::bigint
            for n in [other_forms, other_forms_known - other_forms, homologues, homologues_known - homologues]
        ] as numbers
    from interface_recurrence
    join interface_contacts using (entry_id, interface_id)
    where other_forms_known + homologues_known > 0
),
counts as (
    select entry_id, flatten(list_sort(list(numbers))) as recurrence from rounded group by entry_id
)
select entry_id, coalesce(recurrence, []) as recurrence, len(edges) // 3 as edge_count
from build.lattices
left join counts using (entry_id)
order by entry_id;
