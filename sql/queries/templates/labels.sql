-- One row per chain of the entries in $ids: what to call it, and the ligands that touch it.
with ids as (
    select unnest($ids)
),
named as (
    -- The name of a polyprotein is not that of its chain.
    select entry_id, chain_id, first(
        case when proteins.name ilike '%polyprotein%' then own.name else proteins.name end
        order by is_fusion_partner, chain_start - chain_end, chain_start
    ) as name
    from (from chain_proteins where entry_id in (from ids)) as own
    join proteins using (accession)
    group by all
),
bound as (
    select entry_id, chain_id, list(distinct component_id) as ligands
    from (select entry_id, unnest(chain_ids) as chain_id, component_id from ligands where entry_id in (from ids))
    group by all
)
select
    entry_id,
    chain_index,
    case
        when kind = 'nucleic_acid' then case is_dna when true then 'DNA' when false then 'RNA' else 'nucleic acid' end
        when kind = 'peptide' then concat_ws(' ', name, 'peptide')
        else coalesce(name, description, 'unnamed ' || kind)
    end as name,
    coalesce(ligands, []) as ligands
from (from chains where entry_id in (from ids))
left join named using (entry_id, chain_id)
left join bound using (entry_id, chain_id);
