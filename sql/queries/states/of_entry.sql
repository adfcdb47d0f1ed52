-- The assemblies of the complexes of entry $entry, each with its state, and that state's relation to the entry's own.
with own as (
    select complex_id, first(state_id order by not is_support, assembly_id) as own_id
    from (
        select complex_id, state_id, is_support, assembly_id from assembly_states where entry_id = $entry
        union all
        select complex_id, state_id, true, assembly_id from state_support where entry_id = $entry
    )
    group by complex_id
),
supporters as (
    select state_id, list(entry_id order by entry_id)[:5] as state_entry_ids
    from state_support
    semi join own using (complex_id)
    group by state_id
),
related as (
    select
        if(state_a = own_id, state_b, state_a) as state_id,
        case
            when state_a = own_id and relation = 'part of' then 'contains'
            when state_a = own_id and relation = 'domain-swapped' then 'unswapped'
            else relation
        end as relation
    from state_relations
    join own using (complex_id)
    where own_id in (state_a, state_b)
)
select
    assembly_id,
    state_id,
    label as state,
    is_supported,
    relation,
    state_entry_ids,
    assembly_id = example_assembly_id as is_example
from assembly_states
semi join own using (complex_id)
join states using (state_id)
left join related using (state_id)
left join supporters using (state_id);
