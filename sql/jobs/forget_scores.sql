-- Deletes the scores of the entries in gone_entries.
delete from qs_scores
where assembly_a in (select assembly_id from assemblies semi join gone_entries using (entry_id));

delete from qs_scores
where assembly_b in (select assembly_id from assemblies semi join gone_entries using (entry_id));
