-- How the assemblies that are also in groups_before were regrouped. Like build_changes, which `changed_entries` is the
-- new content of, the record stays until a build changes something.
create or replace temporary table found_regroupings as
with moves as (
    select
        entry_id,
        unnest(['cluster', 'complex', 'state']) as level,
        unnest([before.cluster_id, before.complex_id, before.state_id]) as old_id,
        unnest([assemblies.cluster_id, assembly_states.complex_id, assembly_states.state_id]) as new_id
    from groups_before as before
    join assemblies using (assembly_id)
    left join assembly_states using (assembly_id, entry_id)
),
sides as (
    select level, 'merged' as change, new_id as id, old_id as other_id, entry_id from moves
    union all
    select level, 'split', old_id, new_id, entry_id from moves
),
regrouped as (
    select level, change, id from sides where id is not null group by all having min(other_id) < max(other_id)
)
select level, change, id, list_sort(list_distinct(list(other_id))) as other_ids, count(distinct entry_id) as entry_count
from sides
semi join regrouped using (level, change, id)
group by level, change, id;

delete from build.regroupings where exists (from found_regroupings) or exists (from changed_entries);
insert into build.regroupings by name from found_regroupings order by all;
from found_regroupings order by all;
