-- One item per interface between proteins with an alignment, those with the same alignments together. A build that
-- is given no alignments keeps the signals of each interface that is unchanged.
with by_sequence as (
    select sequence_id, list(source) as sources, list(content_hash) as hashes
    from build.alignment_matches
    where $is_requested
    group by sequence_id
),
sides as (
    select
        interface_id,
        a.sequence_id as sequence_a,
        b.sequence_id as sequence_b,
        concat_ws(' ', sha256, chain_a, chain_b, sequence_a, sequence_b, operator, contact_count) as structure
    from interface_contacts as contacts
    join entries using (entry_id)
    join chains as a on a.entry_id = contacts.entry_id and a.chain_index = contacts.chain_index_a
    join chains as b on b.entry_id = contacts.entry_id and b.chain_index = contacts.chain_index_b
    where pair_kind = 'protein-protein'
        and ($is_requested or interface_id in (select interface_id from interface_evolution))
),
aligned as (
    select
        interface_id,
        list_sort(list_distinct(list_concat(one.sources, other.sources))) as sources,
        md5(array_to_string(list_sort(list_distinct(list_concat(one.hashes, other.hashes))), ' ')) as alignments_hash
    from sides
    left join by_sequence as one on one.sequence_id = sequence_a
    left join by_sequence as other on other.sequence_id = sequence_b
    where one.sequence_id is not null or other.sequence_id is not null
    union all
    select interface_id, null, alignments_hash from interface_evolution where not $is_requested
)
select interface_id as item, alignments_hash || structure as inputs, $is_requested as is_requested, sources, alignments_hash
from aligned
join sides using (interface_id)
order by min(interface_id) over (partition by alignments_hash), interface_id;
