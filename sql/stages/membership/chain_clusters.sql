-- Gives each sequence its chain cluster. One that only obsolete entries have is a cluster of its own.
with found as (
    select sequence_id, coalesce(representative, sequence_id) as cluster
    from sequences
    left join build.chain_clusters using (sequence_id)
)
update sequences
set chain_cluster_id = cluster
from found
where sequences.sequence_id = found.sequence_id and chain_cluster_id is distinct from cluster;
