-- One item, if any entry has been measured.
select 'all' as item, $model as inputs where exists (from chain_areas) or exists (from build.measured);
