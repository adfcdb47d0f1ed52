-- The commonest stoichiometries, each counted once in a sequence cluster, so that much-studied proteins weigh no more.
select stoichiometry as label, count(distinct cluster_id) as sequence_clusters, count(*) as assemblies
from assemblies
where cluster_id is not null
group by stoichiometry
order by sequence_clusters desc, label
limit 15;
