-- The states of the assemblies $ids, counted among those alone, by complex and the best attested first.
with wanted as (
    select unnest($ids::varchar[]) as assembly_id
),
members as (
    select state_id, entry_id, assembly_id, is_support, true as is_deposited
    from assembly_states
    semi join wanted using (assembly_id)
    union all
    select state_id, entry_id, assembly_id, true, false
    from state_support
    semi join wanted using (assembly_id)
    where not is_deposited
),
counted as (
    select
        state_id,
        list(assembly_id order by not is_deposited, not is_support, resolution nulls last, assembly_id) as examples,
        bool_or(is_deposited) as is_deposited,
        count(distinct entry_id) as entry_count,
        count(distinct coalesce(crystal_form, entry_id)) as crystal_form_count,
        count(*) filter (is_support) as supporting_entry_count,
        count(distinct coalesce(crystal_form, entry_id)) filter (is_support) as supporting_form_count,
        bool_or(is_support) as is_supported,
        coalesce(list(entry_id order by entry_id) filter (is_support), []) as supporting_entry_ids
    from members
    join entries using (entry_id)
    group by state_id
),
shown as (
    select
        complex_id,
        state_id,
        label,
        stoichiometry,
        symmetry,
        chain_count,
        if(list_contains(examples, example_assembly_id), example_assembly_id, examples[1]) as example_assembly_id,
        counted.* exclude (state_id, examples),
        evidence
    from counted
    join states using (state_id)
),
sides as (
    select state_a as state_id, state_b as other_id, relation, true as is_first, qs_global
    from state_relations
    where complex_id in (select complex_id from shown)
    union all
    select state_b, state_a, relation, false, qs_global
    from state_relations
    where complex_id in (select complex_id from shown)
),
relations as (
    select
        sides.state_id,
        list(
            case relation
                when 'part of' then if(is_first, 'part of', 'contains')
                when 'domain-swapped' then if(is_first, 'domain-swapped form of', 'unswapped form of')
                else relation || ' than'
            end || ' the ' || label || if(qs_global > 0, format(' (QS {:.2f})', qs_global), '')
            order by evidence desc, other_id
        ) as relations
    from sides
    join (from shown where is_supported) as other on other.state_id = other_id
    group by sides.state_id
),
factors as (
    select
        state_id,
        list(
            concat(
                if(is_present, 'with ', 'without '),
                case when kind in ('pH', 'construct', 'mutation', 'fusion') then kind || ' ' end,
                factor,
                case kind
                    when 'protein' then ', ' || name
                    when 'mutation' then null
                    else ' (' || nullif(if(name = upper(name) and len(name) > 4, lower(name), name), factor) || ')'
                end,
                format(': {}/{} against {}/{}', forms_with, forms, other_forms_with, other_forms),
                case when is_pooled then ', for all of its stoichiometry' end,
                case when is_association then format(', associated (p {:.1g})', p_value) end
            )
            order by not is_association, not is_present, kind in ('pH', 'method'), p_value, kind, factor
        ) as factors
    from state_factors
    where complex_id in (select complex_id from shown)
    group by state_id
)
select
    complex_id,
    name as complex,
    shown.* exclude (complex_id, is_deposited, shown.evidence),
    is_deposited,
    coalesce(relations, []) as relations,
    coalesce(factors, []) as factors
from shown
join (select complex_id, name, protein_count from complexes) using (complex_id)
left join relations using (state_id)
left join factors using (state_id)
order by
    sum(entry_count) over (partition by complex_id) desc,
    protein_count,
    complex_id,
    supporting_form_count desc,
    evidence desc,
    crystal_form_count desc,
    state_id;
