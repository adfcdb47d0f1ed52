-- The complexes with several supported states, those whose second state is best attested first.
with supported as (
    from states where is_supported and complex_id in (select complex_id from complexes where supported_state_count > 1)
),
listed as (
    select
        complex_id,
        list(label order by evidence desc, state_id) as states,
        list(example_assembly_id order by evidence desc, state_id) as examples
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
    supported_state_count,
    entry_count,
    evidence,
    states,
    examples,
    coalesce(relations, []) as relations,
    coalesce(associations, []) as associations,
    accessions
from complexes
join listed using (complex_id)
left join related using (complex_id)
left join associated using (complex_id)
order by evidence desc, supported_state_count desc, supporting_entry_count desc, complex_id;
