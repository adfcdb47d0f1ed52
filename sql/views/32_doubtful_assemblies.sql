-- An assembly is doubtful if it needs an unlikely interface to hold together, or leaves out a likely one.
create or replace view doubtful_assemblies as
with recursive judged as materialized (
    select
        interface_id,
        interfaces.entry_id,
        chain_a,
        chain_b,
        assembly_ids,
        ring_order,
        -- As in `qsdb assemble`: large crystal contacts are far rarer in lattices than in the classifier's training.
        coalesce(support, 0) + 6 * ln(greatest(interfaces.area / 800, 1)) as shift,
        1 / (1 + (1 - p_biological) / p_biological * exp(-shift)) as p
    from interfaces
    join interface_features using (interface_id) -- so only those between proteins
    left join interface_recurrence using (interface_id)
),
links as materialized (
    select assembly_id, unnest([copy_a, copy_b]) as copy, unnest([copy_b, copy_a]) as partner, interface_id, p
    from assembly_edges
    join judged using (interface_id)
),
-- Every weakest link that a path from the first copy to another can have.
paths (assembly_id, copy, p, interface_id) as (
    select assembly_id, min(copy), 2::double, null::varchar from links group by assembly_id
    union
    select
        assembly_id,
        partner,
        least(paths.p, links.p),
        case when links.p < paths.p then links.interface_id else paths.interface_id end
    from paths
    join links using (assembly_id, copy)
),
best_paths as (
    select assembly_id, max((p, interface_id)) as link from paths group by assembly_id, copy
),
weakest as (
    select assembly_id, min(link)[1] as p_weakest, min(link)[2] as weakest_interface_id from best_paths group by all
),
members as (select distinct assembly_id, entry_id, chain_id from assembly_chains),
ends as (
    select interface_id, entry_id, assembly_ids, p, unnest([chain_a, chain_b]) as chain_id
    from judged
    where ring_order > 0 -- any other contact would make the assembly endless
),
missed as (
    select assembly_id, max(p) as p_missed, max((p, interface_id))[2] as missed_interface_id
    from members
    join ends using (entry_id, chain_id)
    where not list_contains(assembly_ids, assembly_id)
    group by assembly_id
),
doubts as (
    select
        *,
        case
            when nucleic_acid_count + trace_count > 0 then 1 -- those may be what holds it together
            when is_connected then coalesce(p_weakest, 1)
            else 0
        end as p_holds,
        coalesce(p_missed, 0) as p_lacks
    from assemblies
    left join weakest using (assembly_id)
    left join missed using (assembly_id)
    where chain_count > 0 and entry_id in (select entry_id from chain_areas)
        and entry_id in (select entry_id from entries where space_group is not null and not is_obsolete)
        and entry_id not in (
            select entry_id from interface_scores semi join interface_features using (interface_id) where log_odds is null
        )
)
select
    assembly_id,
    entry_id,
    stoichiometry,
    is_author,
    1 - p_holds * (1 - p_lacks) as doubt,
    case
        when p_holds = 0 then 'its chains do not all touch'
        when 1 - p_holds > p_lacks then 'held by an unlikely interface'
        else 'leaves out a likely interface'
    end as reason,
    weakest_interface_id,
    p_weakest,
    missed_interface_id,
    p_missed,
    composition
from doubts
order by doubt desc, assembly_id;

comment on view doubtful_assemblies is 'One row per assembly of a crystal structure, the most probably wrong first, by the classifier and recurrence together.';
comment on column doubtful_assemblies.assembly_id is 'The assembly.';
comment on column doubtful_assemblies.entry_id is 'Its entry.';
comment on column doubtful_assemblies.stoichiometry is 'As deposited.';
comment on column doubtful_assemblies.is_author is 'Whether the depositors determined it.';
comment on column doubtful_assemblies.doubt is 'From 0 to 1: 1 - p_weakest × (1 - p_missed), or 1 if its chains do not all touch. With nucleic acids or traces in it, only p_missed counts.';
comment on column doubtful_assemblies.reason is 'The greater of the doubts, however small.';
comment on column doubtful_assemblies.weakest_interface_id is 'The least likely of the interfaces that it needs to hold together; null for a monomer.';
comment on column doubtful_assemblies.p_weakest is 'The probability that this one is biological, with its recurrence and size.';
comment on column doubtful_assemblies.missed_interface_id is 'The likeliest interface of its chains that it lacks, among those that could close a ring or join different proteins.';
comment on column doubtful_assemblies.p_missed is 'The probability that this one is biological, with its recurrence and size.';
comment on column doubtful_assemblies.composition is 'As in assemblies.';
