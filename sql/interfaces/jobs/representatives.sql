-- The sequence of each chain cluster that has a chain that counts, in the order in which MMseqs2 should see them.
select sequence_id, sequence, is_identified
from sequences
where sequence_id in (select chain_cluster_id from chains join sequences using (sequence_id) where kind = 'protein')
order by length(sequence) desc, sequence_id;
