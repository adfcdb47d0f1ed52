-- The assemblies of the entries in $ids, with their copies as lists.
with copies as (
    select
        assembly_id,
        list(chain_index order by copy_index) as chains,
        list(copy_id order by copy_index) as copy_ids,
        flatten(list(operator order by copy_index)) as operators
    from assembly_chains
    where entry_id in (select unnest($ids))
    group by assembly_id
)
select *
from assemblies
join copies using (assembly_id)
order by entry_id, assembly_index;
