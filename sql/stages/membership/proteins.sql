-- Describes each protein as most of its entries do. Those in which it is a fusion partner, or that are obsolete, speak
-- only where no other does. Of spellings that differ in case, the one with the most lower case is taken.
delete from proteins;
insert into proteins by name
with mentions as (
    select chain_proteins.*, not (is_fusion_partner or is_obsolete) as is_counted
    from chain_proteins
    join entries using (entry_id)
),
names as (
    select accession, first(spelling order by counted desc, uses desc, length(spelling), spelling) as name
    from (
        select
            accession,
            max(name) as spelling,
            count(distinct entry_id) filter (is_counted) as counted,
            count(distinct entry_id) as uses
        from mentions
        where name is not null
        group by accession, lower(name)
    )
    group by accession
),
organisms as (
    select
        accession,
        first({organism: spelling, taxon_id: taxon_id} order by taxon_id is null, uses desc, spelling, taxon_id) as source
    from (
        select accession, taxon_id, max(organism) as spelling, count(distinct entry_id) as uses
        from mentions
        where organism is not null or taxon_id is not null
        group by accession, taxon_id, lower(organism)
    )
    group by accession
),
enzymes as (
    select accession, first(ec order by uses desc, ec) as ec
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
