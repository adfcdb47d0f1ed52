-- Every name that a protein goes by in the current entries. One with no accession is known by its description.
-- A name stands for the whole of an accession, unless it is that of one part of a polyprotein.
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
select accession, name, organism, true as is_whole from proteins where entry_count > 0
union all
select accession, mentions.name, organism, proteins.name not ilike '%polyprotein%'
from mentions
join proteins using (accession)
union all
select null, name, null, false from descriptions;
