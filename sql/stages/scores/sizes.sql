-- One row per assembly in the frame `wanted`: what its graph weighs.
with proteins as (
    select assembly_id, list_sort(list(distinct sequence_id)) as sequence_ids, avg(residue_count) as length
    from assembly_chains
    join chains using (entry_id, chain_index)
    where chain_type is not null and assembly_id in (from wanted)
    group by assembly_id
),
contacts as (
    select assembly_id, count(*) as interfaces, sum(contact_count)::bigint as contacts
    from (select distinct assembly_id, interface_id from assembly_edges where assembly_id in (from wanted))
    join interface_contacts using (interface_id)
    where pair_kind = 'protein-protein'
    group by assembly_id
)
select assembly_id, entry_id, sequence_ids, length, coalesce(interfaces, 0) as interfaces, coalesce(contacts, 0) as contacts
from assemblies
join proteins using (assembly_id)
left join contacts using (assembly_id);
