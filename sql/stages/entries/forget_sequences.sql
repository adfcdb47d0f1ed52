-- Deletes the sequences that no chain has.
delete from sequences where not exists (from chains where chains.sequence_id = sequences.sequence_id);
