-- Every pair of the oligomers of sequence cluster $cluster.
from qs_scores where cluster_id = $cluster order by assembly_a, assembly_b;
