-- One row per sequence cluster, the largest first: its oldest assembly, and the proteins that it holds.
with oldest as (
    select cluster_id, min({released: coalesce(release_date, date '9999-01-01'), assembly_id: assembly_id}) as oldest
    from assemblies
    join entries using (entry_id)
    group by cluster_id
),
uses as (
    select cluster_id, usual_accession as accession, count(distinct entry_id) as entries
    from assemblies
    join (from clusters where len(chain_cluster_ids) = 1) using (cluster_id)
    join identities using (entry_id)
    join build.synonyms using (accession)
    where chain_cluster_id = chain_cluster_ids[1]
    group by all
),
held as (
    select cluster_id, list({accession: accession, name: name, taxon_id: taxon_id, entries: entries}) as proteins
    from uses
    join proteins using (accession)
    where name is not null and taxon_id is not null
    group by cluster_id
)
select cluster_id, name, chain_cluster_ids, oldest, coalesce(proteins, []) as proteins
from clusters
join oldest using (cluster_id)
left join held using (cluster_id)
order by entry_count desc, cluster_id;
