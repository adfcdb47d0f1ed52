-- The sequences of current entries. One of under 10 residues is a cluster of its own.
select sequence_id, sequence, is_identified and length(sequence) >= 10 as is_searched
from sequences
where sequence_id in (select sequence_id from chains join entries using (entry_id) where not is_obsolete)
order by sequence_id;
