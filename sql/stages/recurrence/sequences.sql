-- The sequences that each pair of families in the frame `task_keys` needs.
with needed as (
    select distinct family_pair as key, unnest([sequence_a, sequence_b, family_a, family_b]) as sequence_id
    from to_group
    where family_pair in (from task_keys)
)
select key, sequence_id, sequence from needed join sequences using (sequence_id);
