-- The complexes with several supported states, those whose second state is best attested first.
-- Only $entry_ids count, unless that is null; the evidence is always the whole database's.
with chosen as (
    select unnest(coalesce($entry_ids::varchar[], (select list(entry_id) from entries))) as entry_id
),
support as (
    select state_id, list(assembly_id order by assembly_id) as supporters
    from state_support
    semi join chosen using (entry_id)
    where complex_id in (select complex_id from complexes where supported_state_count > 1)
    group by state_id
),
supported as (
    from states
    join support using (state_id)
    qualify count(*) over (partition by complex_id) > 1
),
counted as (
    select complex_id, count(distinct entry_id)::integer as entry_count
    from assembly_states
    semi join chosen using (entry_id)
    semi join supported using (complex_id)
    group by complex_id
),
listed as (
    select
        complex_id,
        list(label order by evidence desc, state_id) as states,
        list(
            if($entry_ids is null or example_assembly_id in supporters, example_assembly_id, supporters[1])
            order by evidence desc, state_id
        ) as examples
    from supported
    group by complex_id
),
related as (
    select complex_id, list_sort(list(distinct relation)) as relations
    from state_relations
    where state_a in (select state_id from supported) and state_b in (select state_id from supported)
    group by complex_id
),
associated as (
    select complex_id, list_sort(list(distinct factor)) as associations
    from state_factors
    where is_association and is_present
    group by complex_id
)
select
    complex_id,
    name,
    len(states)::integer as supported_state_count,
    counted.entry_count,
    evidence,
    states,
    examples,
    coalesce(relations, []) as relations,
    coalesce(associations, []) as associations,
    accessions
from complexes
join listed using (complex_id)
join counted using (complex_id)
left join related using (complex_id)
left join associated using (complex_id)
order by evidence desc, len(states) desc, supporting_entry_count desc, complex_id;
