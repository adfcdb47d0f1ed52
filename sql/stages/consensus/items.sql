-- One item, which changes with any entry, cluster or tree.
select 'all' as item, hex(bit_xor(md5_number(concat_ws(' ', stage, item, input_hash, version)))) as inputs
from build.items
where stage in ('membership', 'link');
