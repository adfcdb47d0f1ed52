-- The interfaces whose signals do not come from the alignments in `matches`, by the alignments that they need.
with by_sequence as (
    select sequence_id, list(source) as sources, list(content_hash) as hashes from matches group by sequence_id
),

wanted as (
    select
        interface_id,
        list_sort(list_distinct(list_concat(one.sources, other.sources))) as sources,
        md5(array_to_string(list_sort(list_distinct(list_concat(one.hashes, other.hashes))), ' ')) as alignments_hash
    from interface_contacts as contacts
    join chains as a on a.entry_id = contacts.entry_id and a.chain_index = contacts.chain_index_a
    join chains as b on b.entry_id = contacts.entry_id and b.chain_index = contacts.chain_index_b
    left join by_sequence as one on one.sequence_id = a.sequence_id
    left join by_sequence as other on other.sequence_id = b.sequence_id
    where one.sequence_id is not null or other.sequence_id is not null
)

select sources, alignments_hash, list(interface_id order by interface_id) as interface_ids
from wanted
anti join interface_evolution using (interface_id, alignments_hash)
group by all
order by interface_ids[1];
