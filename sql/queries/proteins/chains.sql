-- The current chains that go by the names in $names, each beside its accession, or '' for none, in $accessions.
-- A name of '' stands for the whole protein. Any other is one part of a polyprotein, and takes in that part alone.
with wanted as (
    select unnest($accessions::varchar[]) as accession, unnest($names::varchar[]) as name
),
stretches as (
    select chain_proteins.*, chain_cluster_id
    from chain_proteins
    join chains using (entry_id, chain_id)
    left join sequences using (sequence_id)
    where accession in (select accession from wanted) and not is_fusion_partner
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
    select entry_id, chain_id, chain_cluster_id, accession, if((accession, '') in (from wanted), null, part) as description
    from stretches
    left join part_names using (accession)
    where (accession, '') in (from wanted) or exists (
        from parts
        where parts.accession = stretches.accession
            and (parts.chain_cluster_id = stretches.chain_cluster_id or middle between uniprot_start and uniprot_end)
    )
    union
    select entry_id, chain_id, chain_cluster_id, null, description
    from chains
    anti join (from chain_proteins where not is_fusion_partner) using (entry_id, chain_id)
    left join sequences using (sequence_id)
    where description in (select name from wanted where accession = '')
)
select entry_id, chain_id, chain_cluster_id, accession, coalesce(description, name) as name, organism, is_protein
from found
join (select entry_id, chain_id, kind = 'protein' as is_protein from chains) using (entry_id, chain_id)
left join proteins using (accession)
where entry_id not in (select entry_id from entries where is_obsolete)
order by entry_id, chain_id, accession;
