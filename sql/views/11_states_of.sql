create or replace macro states_of(entry_ids) as table
with seen as (
    select state_id, entry_id, bool_or(is_support) as is_support
    from (
        select state_id, entry_id, is_support from assembly_states
        union all
        select state_id, entry_id, true from state_support where not is_deposited
    )
    where entry_id in (select unnest(entry_ids::varchar[]))
    group by state_id, entry_id
),
counts as (
    select
        state_id,
        count(*)::integer as entry_count,
        count(distinct coalesce(crystal_form, entry_id))::integer as crystal_form_count,
        (count(*) filter (is_support))::integer as supporting_entry_count,
        (count(distinct coalesce(crystal_form, entry_id)) filter (is_support))::integer as supporting_form_count,
        bool_or(is_support) as is_supported
    from seen
    join entries using (entry_id)
    group by state_id
)
select state_id, complex_id, name, label, stoichiometry, counts.* exclude (state_id)
from counts
join states using (state_id);

comment on macro table states_of is 'One row per state that a list of entries has: its ids and names, and its counts and support among those entries alone.';
