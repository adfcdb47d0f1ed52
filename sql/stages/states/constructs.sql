-- One row per chain cluster and accession, null too: its usual construct. The commonest, then the longest, come first.
with counted as (
    select chain_cluster_id, accession, sequence_id, stretches, span, min(description) as description, count(distinct entry_id) as uses
    from identities
    group by all
),
usual as (
    select *, sum(uses) over (partition by chain_cluster_id) as entries, sum(uses) over own as own_entries
    from counted
    window own as (partition by chain_cluster_id, accession)
    qualify row_number() over (own order by uses desc, sequence_id, stretches, span) = 1
)
select
    usual.chain_cluster_id,
    accession,
    array_to_string([sequence[each[1]:each[2]] for each in stretches], '') as sequence,
    span,
    -- An accession does not tell the parts of a polyprotein apart.
    coalesce(if(name ilike '%polyprotein%', nullif(description, ''), null), name, nullif(description, ''), 'unnamed protein')
        as name
from usual
join sequences using (sequence_id)
left join proteins using (accession)
order by entries desc, max(len(sequences.sequence)) over (partition by usual.chain_cluster_id) desc, usual.chain_cluster_id, accession is null, own_entries desc, accession;
