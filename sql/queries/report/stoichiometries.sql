-- The commonest stoichiometries, each counted once in a sequence cluster, so that much-studied proteins weigh no more.
-- Only $entry_ids count, unless that is null.
select stoichiometry as label, count(distinct cluster_id) as sequence_clusters, count(*) as assemblies
from assemblies
where cluster_id is not null
    and entry_id in (select unnest(coalesce($entry_ids::varchar[], (select list(entry_id) from entries))))
group by stoichiometry
order by sequence_clusters desc, label
limit 15;
