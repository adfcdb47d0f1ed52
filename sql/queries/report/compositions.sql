-- The commonest compositions that hold more than proteins which count, each counted once in a sequence cluster.
select composition as label, count(distinct cluster_id) as sequence_clusters, count(*) as assemblies
from assemblies
where cluster_id is not null and composition <> stoichiometry
group by composition
order by sequence_clusters desc, label
limit 15;
