-- The current chains that go by the names in $names, each beside its accession, or '' for none, in $accessions.
-- A name of '' stands for the whole protein. Any other is one part of a polyprotein, and takes in that part alone.
with wanted as (
    select unnest($accessions::varchar[]) as accession, unnest($names::varchar[]) as name
),
mentions as materialized (
    from chain_proteins where accession in (select accession from wanted) and not is_fusion_partner
),
described as materialized (
    select entry_id, chain_id, description from chains where description in (select name from wanted where accession = '')
),
ids as materialized (
    select unnest(list(distinct entry_id)) from (select entry_id from mentions union all select entry_id from described)
),
own_chains as materialized (
    select entry_id, chain_id, chain_cluster_id, kind = 'protein' as is_protein
    from (from chains where entry_id in (from ids))
    left join sequences using (sequence_id)
),
stretches as (
    from mentions join own_chains using (entry_id, chain_id)
),
parts as (
    select accession, chain_cluster_id, median((uniprot_start + uniprot_end) / 2) as middle
    from stretches
    semi join wanted using (accession, name)
    group by all
),
part_names as (
    select accession, first(name order by name = upper(name), length(name), name) as part from wanted group by accession
),
found as (
    select entry_id, chain_id, accession, if((accession, '') in (from wanted), null, part) as description
    from stretches
    left join part_names using (accession)
    where (accession, '') in (from wanted) or exists (
        from parts
        where parts.accession = stretches.accession
            and (parts.chain_cluster_id = stretches.chain_cluster_id or middle between uniprot_start and uniprot_end)
    )
    union
    select entry_id, chain_id, null, description
    from described
    anti join (from chain_proteins where entry_id in (from ids) and not is_fusion_partner) using (entry_id, chain_id)
)
select entry_id, chain_id, chain_cluster_id, accession, coalesce(description, name) as name, organism, is_protein
from found
join own_chains using (entry_id, chain_id)
left join proteins using (accession)
where entry_id not in (select entry_id from entries where is_obsolete)
order by entry_id, chain_id, accession;
