-- Every sequence is in the cluster of a stored sequence.
select sequence_id
from sequences as member
anti join sequences as representative on representative.sequence_id = member.chain_cluster_id;
