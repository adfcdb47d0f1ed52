-- The assemblies that hold any of the chains $chains of the entries $entries, and whether they hold no other polymer.
-- A chain is not counted if it is only a peptide or a trace.
with wanted as (
    select unnest($entries::varchar[]) as entry_id, unnest($chains::varchar[]) as chain_id, true as is_wanted
)
select
    assembly_id,
    entry_id,
    cluster_id,
    bool_and(is_wanted is not null) as is_alone,
    bool_or(is_wanted is not null and chain_type is not null) as is_counted
from assembly_chains
left join wanted using (entry_id, chain_id)
join assemblies using (assembly_id, entry_id)
where entry_id in (select entry_id from wanted)
group by all
having bool_or(is_wanted)
order by assembly_id;
