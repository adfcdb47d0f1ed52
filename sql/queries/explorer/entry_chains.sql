-- The molecules of entry $entry.
select
    string_agg(chain_id, ', ' order by chain_index) as chains,
    coalesce(
        case when lower(stretches.name) = lower(proteins.name) then proteins.name end,
        nullif(stretches.name, ''), proteins.name, nullif(description, '')
    ) as name,
    replace(kind, '_', ' ') || case when is_fusion_partner then ', fusion partner' else '' end as kind,
    accession,
    proteins.organism
from (from chains where entry_id = $entry)
left join (from chain_proteins where entry_id = $entry) as stretches using (chain_id)
left join proteins using (accession)
group by all
order by min(chain_index), accession;
