-- Deletes the scores of the entries in gone_entries, and marks their clusters' trees as out of date.
delete from cluster_spreads
where cluster_id in (select cluster_id from assemblies semi join gone_entries using (entry_id) where chain_count > 1);

delete from qs_scores
where assembly_a in (select assembly_id from assemblies semi join gone_entries using (entry_id));

delete from qs_scores
where assembly_b in (select assembly_id from assemblies semi join gone_entries using (entry_id));
