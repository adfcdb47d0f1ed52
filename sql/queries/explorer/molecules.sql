-- What each chain of amino acids is in the entries of $ids: the proteins first, and then the peptides and traces.
with stretches as (
    select distinct on (entry_id, chain_id) *
    from chain_proteins
    where entry_id in (select unnest($ids)) and not is_fusion_partner
    order by entry_id, chain_id, chain_end - chain_start desc, chain_start
)
select
    entry_id,
    sequence,
    coalesce(
        case when lower(stretches.name) = lower(proteins.name) then proteins.name end,
        nullif(stretches.name, ''),
        proteins.name,
        nullif(description, ''),
        'Chain ' || auth_chain_id
    ) as name,
    chain_cluster_id
from chains
join sequences using (sequence_id)
left join stretches using (entry_id, chain_id)
left join proteins using (accession)
where entry_id in (select unnest($ids))
order by entry_id, kind <> 'protein', chain_index;
