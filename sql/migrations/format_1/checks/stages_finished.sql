-- No stage failed on a stored entry. The same build command tries again.
select kind, source, reason from skipped where kind = 'interfaces' and reason like '%crashed%';
