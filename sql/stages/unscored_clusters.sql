-- One row per sequence cluster that lacks a score: its oligomers, and what they weigh in memory.
with counts as (
    select cluster_id, count(*) as known from qs_scores group by cluster_id
),
unscored as (
    select cluster_id, oligomer_count::bigint * (oligomer_count - 1) // 2 as pairs, coalesce(known, 0) as known
    from clusters
    left join counts using (cluster_id)
),
oligomers as (
    select cluster_id, assembly_id, pairs, known
    from assemblies
    join unscored using (cluster_id)
    where chain_count > 1 and known < pairs
),
loads as (
    select cluster_id, sum(contact_count) as contacts
    from (select distinct cluster_id, interface_id from oligomers join assembly_edges using (assembly_id))
    join interface_contacts using (interface_id)
    group by cluster_id
)
select cluster_id, list_sort(list(assembly_id)) as assembly_ids, pairs, known, coalesce(contacts, 0) as contacts
from oligomers
left join loads using (cluster_id)
group by cluster_id, pairs, known, contacts
order by cluster_id;
