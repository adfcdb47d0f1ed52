-- Derives sequence clusters from chain clusters. Obsolete entries have no part in them.
create or replace temporary table memberships as
with parts as (
    select distinct
        assembly_id,
        chain_cluster_id,
        -- A chain of unknown residues is like none in another entry.
        chain_cluster_id || if(is_identified, '', entry_id) as component
    from assembly_chains
    join chains using (entry_id, chain_index)
    join sequences using (sequence_id)
    join entries using (entry_id)
    where chain_type is not null and not is_obsolete
)
select
    assembly_id,
    list_sort(list(chain_cluster_id)) as chain_cluster_ids,
    'c' || left(md5(array_to_string(list_sort(list(component)), ' ')), 13) as cluster_id
from parts
group by assembly_id;

update assemblies
set cluster_id = memberships.cluster_id
from memberships
where assemblies.assembly_id = memberships.assembly_id and assemblies.cluster_id is distinct from memberships.cluster_id;

delete from clusters;
insert into clusters by name
select
    assemblies.cluster_id,
    arg_min(coalesce(title, entry_id), entry_id) as name, -- kept only where no chain has a name
    min(chain_cluster_ids) as chain_cluster_ids,
    count(distinct entry_id) as entry_count,
    count(*) as assembly_count,
    count(*) filter (chain_count > 1) as oligomer_count,
    coalesce(hex(bit_xor(md5_number(assembly_id || sha256)) filter (chain_count > 1)), '0') as content_hash
from assemblies
join memberships using (assembly_id)
join entries using (entry_id)
group by assemblies.cluster_id
order by assemblies.cluster_id;
