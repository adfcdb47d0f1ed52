-- No stage failed on a stored entry. The same build command tries again.
select stage, source, reason from build.failures where stage <> 'ingest';
