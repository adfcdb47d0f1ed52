-- One item per sequence cluster that has all its scores.
select
    item,
    input_hash || version as inputs,
    count(*) ** 2 as cost,
    list_sort(list(assembly_id)) as assembly_ids
from build.items
join assemblies on cluster_id = item
where stage = 'score' and input_hash is not null and chain_count > 1
group by item, input_hash, version
order by item;
