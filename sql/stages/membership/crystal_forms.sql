-- Entries with the same chain clusters and space group are split wherever a sorted cell edge jumps by over 5%.
with crystals as (
    select
        entry_id,
        list_sort(cell[:3]) as edges,
        md5(space_group || list_sort(list(distinct chain_cluster_id) filter (kind in ('protein', 'trace')))::varchar)
            as content
    from entries
    join chains using (entry_id)
    left join sequences using (sequence_id)
    where space_group is not null and not is_obsolete
    group by entry_id, cell, space_group
),
edges as (
    select entry_id, coalesce(content, entry_id) as content, unnest(edges) as edge, unnest([1, 2, 3]) as axis
    from crystals
),
jumps as (
    select *, edge > 1.05 * lag(edge) over (partition by content, axis order by edge) as is_jump
    from edges
),
bins as (
    select entry_id, content, axis, count(*) filter (is_jump) over (partition by content, axis order by edge) as bin
    from jumps
),
forms as (
    select entry_id, min(entry_id) over (partition by content, list(bin order by axis)) as crystal_form
    from bins
    group by entry_id, content
)
update entries
set crystal_form = forms.crystal_form
from forms
where entries.entry_id = forms.entry_id and entries.crystal_form is distinct from forms.crystal_form;
