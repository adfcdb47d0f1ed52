-- The assemblies in which a chain that counts has one of the sequences in $ids.
with matched as (
    select assembly_id, list(distinct sequence_id) as sequence_ids
    from chains
    join assembly_chains using (entry_id, chain_index)
    where sequence_id in (select unnest($ids)) and chain_type is not null
    group by assembly_id
)
select
    assembly_id,
    entry_id,
    sequence_ids,
    cluster_id,
    chain_count as assembly_chain_count,
    stoichiometry as assembly_stoichiometry,
    symmetry,
    is_author,
    trace_count = 0 as has_vote,
    crystal_form,
    method,
    resolution,
    release_date,
    title
from matched
join assemblies using (assembly_id)
join entries using (entry_id)
where cluster_id is not null; -- as it is in an obsolete entry
