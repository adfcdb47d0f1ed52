-- Every name that a protein goes by in the current entries. One with no accession is known by its description.
with mentions as (
    select distinct accession, name
    from chain_proteins
    where not is_fusion_partner and entry_id not in (select entry_id from entries where is_obsolete)
),
descriptions as (
    select distinct description as name
    from chains
    anti join (from chain_proteins where not is_fusion_partner) using (entry_id, chain_id)
    where entry_id not in (select entry_id from entries where is_obsolete)
)
select accession, name, organism, true as is_main from proteins where entry_count > 0
union all
select accession, mentions.name, organism, false from mentions join proteins using (accession)
union all
select null, name, null, false from descriptions;
