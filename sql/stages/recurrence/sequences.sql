-- The sequences that the interfaces between the pairs of families in $ids need.
select sequence_id, sequence
from sequences
where sequence_id in (
    select unnest([sequence_a, sequence_b, family_a, family_b]) from to_group where family_pair in (select unnest($ids))
);
