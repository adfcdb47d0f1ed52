-- One item, which changes with any entry and with the chain clusters.
select 'all' as item, concat_ws(' ', readings, chain_clusters) as inputs
from (select bit_xor(md5_number(reading_id::varchar)) as readings from build.readings),
    (select min(input_hash || version) as chain_clusters from build.items where stage = 'cluster');
