-- Scores are ordered pairs of one cluster, with 0 <= qs_global <= qs_best <= 1.
select assembly_a, assembly_b
from qs_scores
left join assemblies as a on a.assembly_id = assembly_a
left join assemblies as b on b.assembly_id = assembly_b
where assembly_a >= assembly_b
    or a.cluster_id is distinct from qs_scores.cluster_id
    or b.cluster_id is distinct from qs_scores.cluster_id
    or not qs_global between 0 and qs_best + 1e-6
    or qs_best > 1;
