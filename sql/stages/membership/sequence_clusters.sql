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
with protein_names as (
    select chain_cluster_id, first(spelling order by uses desc, spelling) as protein
    from (
        select chain_cluster_id, max(description) as spelling, count(*) as uses
        from chains
        join sequences using (sequence_id)
        join entries using (entry_id)
        where description is not null and not is_obsolete
        group by chain_cluster_id, lower(description)
    )
    group by chain_cluster_id
),
sizes as (
    select
        assemblies.cluster_id,
        min(chain_cluster_ids) as chain_cluster_ids,
        arg_min(coalesce(title, entry_id), entry_id) as first_title,
        count(distinct entry_id) as entry_count,
        count(*) as assembly_count,
        count(*) filter (chain_count > 1) as oligomer_count,
        coalesce(bit_xor(md5_number(assembly_id || sha256)) filter (chain_count > 1), 0)::varchar as content_hash
    from assemblies
    join memberships using (assembly_id)
    join entries using (entry_id)
    group by assemblies.cluster_id
),
cluster_names as (
    select cluster_id, list_sort(list(distinct protein)) as proteins
    from (select cluster_id, unnest(chain_cluster_ids) as chain_cluster_id from sizes)
    join protein_names using (chain_cluster_id)
    group by cluster_id
)
select
    sizes.* exclude (first_title),
    coalesce(
        array_to_string(proteins[:4], ' + ') || if(len(proteins) > 4, format(' + {} more', len(proteins) - 4), ''),
        first_title
    ) as name
from sizes
left join cluster_names using (cluster_id)
order by cluster_id;
