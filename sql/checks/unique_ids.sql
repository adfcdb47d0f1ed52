-- No id stands for two rows.
select 'entries' as place, entry_id as id from entries group by all having count(*) > 1
union all
select 'sequences', sequence_id from sequences group by all having count(*) > 1
union all
select 'chains', entry_id || ':' || chain_id from chains group by all having count(*) > 1
union all
select 'assemblies', assembly_id from assemblies group by all having count(*) > 1
union all
select 'interface_contacts', interface_id from interface_contacts group by all having count(*) > 1
union all
select 'clusters', cluster_id from clusters group by all having count(*) > 1
union all
select 'qs_scores', concat_ws(' ', assembly_a, assembly_b) from qs_scores group by assembly_a, assembly_b having count(*) > 1;
