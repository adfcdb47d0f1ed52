-- Stores the consensus at 0.5, with the majority that each assembly differs from.
insert into judging.consensus by name
with members as materialized (
    select votes.*, is_author, resolution, coalesce(crystal_form, entry_id) as form
    from consensus_at(0.5) as votes
    join assemblies using (assembly_id, entry_id)
    join entries using (entry_id)
),
-- Well supported: two thirds of the votes, from three entries and two crystal forms or more.
majorities as (
    select
        cluster_id,
        structure_id,
        first(assembly_id order by is_author desc, resolution nulls last, assembly_id) as example,
        list(distinct entry_id) as entry_ids,
        list(distinct form) as forms
    from members
    where vote > 0 and consensus_geometry > 0.666 and entries >= 3 and crystal_forms >= 2
    group by cluster_id, structure_id
),
dissenters as (
    select
        assembly_id,
        example as majority_assembly_id,
        list_contains(entry_ids, entry_id) as entry_has_majority,
        list_contains(forms, form) as form_has_majority
    from members
    join majorities on majorities.cluster_id = members.cluster_id and majorities.structure_id <> members.structure_id
    where vote > 0
)
select * exclude (is_author, resolution, form)
from members
left join dissenters using (assembly_id)
order by entry_id, assembly_id;
