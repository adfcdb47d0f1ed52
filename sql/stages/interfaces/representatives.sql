-- The sequence of each chain cluster that has a chain that counts.
select sequence_id, sequence, is_identified
from sequences
where sequence_id in (select chain_cluster_id from chains join sequences using (sequence_id) where kind = 'protein')
order by sequence_id;
