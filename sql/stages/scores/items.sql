-- One item per sequence cluster with two or more oligomers. It costs what its contacts and pairs weigh in memory.
with oligomers as (
    select cluster_id, assembly_id, reading_id
    from assemblies
    join build.readings using (entry_id)
    where chain_count > 1 and cluster_id in (select cluster_id from clusters where oligomer_count > 1)
),
loads as (
    select cluster_id, sum(contact_count) as contacts
    from (select distinct cluster_id, interface_id from oligomers join assembly_edges using (assembly_id))
    join interface_contacts using (interface_id)
    where pair_kind = 'protein-protein'
    group by cluster_id
)
select
    cluster_id as item,
    hex(bit_xor(md5_number(assembly_id || reading_id))) as inputs,
    (coalesce(contacts, 0) + $pair_cost * count(*) * (count(*) - 1) // 2)::bigint as cost,
    list_sort(list(assembly_id)) as assembly_ids
from oligomers
left join loads using (cluster_id)
group by cluster_id, contacts
order by cluster_id;
