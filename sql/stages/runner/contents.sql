-- What the file was built from, and by which methods.
select 'entries', bit_xor(md5_number(entry_id || sha256))::varchar from entries
union all
select 'alignments', bit_xor(md5_number(interface_id || alignments_hash))::varchar from interface_evolution
union all
select 'classifier', bit_xor(md5_number(input_hash))::varchar from build.items where stage = 'model'
union all
select distinct stage, version from build.items
order by all;
