-- Only the versions of the methods, which an export's manifest gives.
select distinct stage, 'all' as item, '' as input_hash, version from source.build.items;
