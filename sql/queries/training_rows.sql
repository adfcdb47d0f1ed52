-- The interfaces between proteins. In an entry with a trusted assembly they are biological if they are in one, and
-- crystal if they are in no assembly; all others are unlabelled. Trusted are those in $listed; and in other entries,
-- capsids, assemblies that were seen outside a crystal, and all of an entry's if its authors and software agree on each.
-- Crystals of several proteins or with a nucleic acid are too few, so there the authors' word is taken too.
with listed as (
    select assembly_id, entry_id from assemblies where assembly_id in (select unnest($listed))
),
trusted as (
    select *, 'listed assemblies' as dataset from listed
    union all
    (
        select assembly_id, entry_id, 'other assemblies'
        from assemblies
        join entries using (entry_id)
        where entry_id not in (select entry_id from listed) and method is not null and method not like '%THEORETICAL%'
            and entry_id in (select entry_id from assemblies where cluster_id is not null) -- not obsolete
        qualify bool_and(is_author and is_software) over (partition by entry_id)
            or is_author and (symmetry = 'I' or space_group is null)
    )
),
mixed as (
    select entry_id
    from chains
    left join sequences using (sequence_id)
    group by entry_id
    having count(distinct chain_cluster_id) filter (kind = 'protein') > 1 or bool_or(kind = 'nucleic_acid')
),
believed as (
    from trusted
    union all
    select assembly_id, entry_id, 'assemblies by authors'
    from assemblies
    semi join mixed using (entry_id)
    anti join trusted using (entry_id)
    where is_author and cluster_id is not null
),
chosen as (
    select entry_id, any_value(dataset) as dataset, list(assembly_id) as trusted_ids
    from believed
    where entry_id not in (select entry_id from skipped where kind = 'lattice')
    group by entry_id
),
proteins as (
    select entry_id, list_sort(list(distinct sequence)) as sequences
    from chains
    join sequences using (sequence_id)
    where kind = 'protein'
    group by entry_id
)
select
    interface_id as source,
    dataset,
    proteins.sequences,
    entry_id,
    trusted_ids,
    case
        when list_has_any(assembly_ids, trusted_ids) then true
        when assembly_ids = [] and trusted_ids is not null then false
    end as label,
    false as is_labelled,
    interface_features.* exclude (interface_id, entry_id)
from interface_features
join (select interface_id, assembly_ids from interfaces) using (interface_id)
left join chosen using (entry_id)
join proteins using (entry_id)
order by entry_id, length(interface_id), interface_id; -- as they are numbered
