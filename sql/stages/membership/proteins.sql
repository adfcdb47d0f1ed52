-- Describes each protein as most of its entries do. Those in which it is a fusion partner or a peptide, or that are
-- obsolete, speak only where no other does. A spelling in mixed case is taken before one that was in capitals.
delete from proteins;
insert into proteins by name
with mentions as (
    select
        chain_proteins.* replace (molecules.name as name, organisms.name as organism),
        molecules.stem,
        molecules.is_shouted,
        molecules.is_vague,
        organisms.is_shouted as is_organism_shouted,
        not (is_fusion_partner or is_obsolete) as is_counted,
        chain_end - chain_start + 1 as length
    from chain_proteins
    join entries using (entry_id)
    left join (from spellings where not is_organism) as molecules on molecules.given = chain_proteins.name
    left join (from spellings where is_organism) as organisms on organisms.given = chain_proteins.organism
),
-- Some entry has different parts of it as different chains, as of insulin.
cleaved as (
    select distinct accession
    from (
        select accession, entry_id, min(uniprot_start) as first, max(uniprot_end) as last
        from mentions
        where is_counted
        group by accession, entry_id, chain_id
    )
    group by accession, entry_id
    having max(first) > min(last)
),
votes as (
    select
        accession,
        first(label order by is_shouted, label) as label,
        count(distinct entry_id) filter (is_counted and length >= 20) as counted,
        count(distinct entry_id) as uses,
        bool_and(is_shouted) as is_shouted,
        bool_or(is_vague and label not ilike '%polyprotein%') as is_vague,
        median(uniprot_start) as first,
        median(uniprot_end) as last,
        bool_or(regexp_matches(organism, 'virus|^hiv|^sars', 'i')) as is_viral
    from (select *, if(accession in (from cleaved), stem, name) as label from mentions)
    where label is not null
    group by accession, lower(label)
),
viral_parts as (
    select
        *,
        regexp_extract_all(regexp_replace(lower(label), '\w*(protein|virus)\b|human|type', '', 'g'), '[a-z]{4,}')
            as words
    from votes
    where is_viral and counted > 0 and last - first >= 50
),
-- An entry says so, or parts of it that lie apart have names with nothing in common, as protease and integrase.
polyproteins as (
    select distinct a.accession
    from viral_parts as a
    join viral_parts as b on a.accession = b.accession and a.last < b.first and not list_has_any(a.words, b.words)
    anti join viral_parts as whole on whole.accession = a.accession and whole.first < a.last and whole.last > b.first
        and whole.last - whole.first > 0.8 * (b.last - a.first)
    where b.last > 600
    union
    select accession from votes where label ilike '%polyprotein%'
),
names as (
    select
        accession,
        case
            when accession in (from polyproteins)
                then coalesce(first(label order by uses desc, label) filter (label ilike '%polyprotein%'), 'Polyprotein')
            else first(label order by is_vague, counted desc, uses desc, is_shouted, length(label), label)
        end as name
    from votes
    group by accession
),
organisms as (
    select
        accession,
        first({organism: spelling, taxon_id: taxon_id} order by taxon_id is null, uses desc, spelling, taxon_id) as source
    from (
        select
            accession,
            taxon_id,
            first(organism order by is_organism_shouted, organism) as spelling,
            count(distinct entry_id) as uses
        from mentions
        where organism is not null or taxon_id is not null
        group by accession, taxon_id, lower(organism)
    )
    group by accession
),
-- A polyprotein has the activities of all its parts.
enzymes as (
    select
        accession,
        if(
            accession in (from polyproteins),
            array_to_string(list_sort(list_distinct(flatten(list(string_split(ec, ', '))))), ', '),
            first(ec order by uses desc, ec)
        ) as ec
    from (select accession, ec, count(distinct entry_id) as uses from mentions where ec is not null group by all)
    group by accession
),
counts as (
    select accession, count(distinct entry_id) filter (is_counted) as entry_count from mentions group by accession
)
select accession, name, source.organism, source.taxon_id, ec, entry_count
from counts
left join names using (accession)
left join organisms using (accession)
left join enzymes using (accession)
order by accession;
