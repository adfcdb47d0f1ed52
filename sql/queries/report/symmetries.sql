-- The commonest symmetries of oligomers, each counted once in a sequence cluster.
select symmetry as label, count(distinct cluster_id) as sequence_clusters, count(*) as assemblies
from assemblies
where chain_count > 1 and symmetry is not null
group by symmetry
order by sequence_clusters desc, label
limit 15;
