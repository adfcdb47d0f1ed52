-- Of the scores of the clusters in `stale`, keeps those of pairs that are unchanged and still share a cluster, under
-- whatever id that cluster now has.
create or replace temporary table due_oligomers as
select assembly_id, cluster_id, reading_id, version
from assemblies
join build.readings using (entry_id)
join stale on item = cluster_id
where is_due and chain_count > 1;

create or replace temporary table unchanged as
select assembly_id, cluster_id from due_oligomers semi join build.scored using (assembly_id, reading_id, version);

create or replace temporary table moved_scores as
select a.cluster_id, assembly_a, assembly_b, qs_global, qs_best
from qs_scores
join unchanged as a on a.assembly_id = assembly_a
join unchanged as b on b.assembly_id = assembly_b and b.cluster_id = a.cluster_id
where qs_scores.cluster_id in (select item from stale) and qs_scores.cluster_id <> a.cluster_id;

delete from qs_scores
where cluster_id in (select item from stale)
    and not (
        (assembly_a, cluster_id) in (select (assembly_id, cluster_id) from unchanged)
        and (assembly_b, cluster_id) in (select (assembly_id, cluster_id) from unchanged)
    );

insert into qs_scores by name from moved_scores order by cluster_id;
drop table moved_scores;

delete from build.scored where cluster_id in (select item from stale);
insert into build.scored by name from due_oligomers order by cluster_id;
