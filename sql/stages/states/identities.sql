-- What each current protein chain is, as the temporary table `identities`, and which accessions mean one protein.
create or replace temporary table identities as
with proteins_chains as (
    select entry_id, chain_id, description, sequence_id, chain_cluster_id
    from chains
    join sequences using (sequence_id)
    semi join (from entries where not is_obsolete) using (entry_id)
    where kind = 'protein' and is_identified
),
mains as (
    select
        entry_id,
        chain_id,
        accession,
        list_sort(list([chain_start, chain_end])) as stretches,
        min(uniprot_start) || '-' || max(uniprot_end) as span
    from chain_proteins
    where not is_fusion_partner
    group by entry_id, chain_id, accession
    qualify row_number() over (partition by entry_id, chain_id order by sum(chain_end - chain_start) desc, accession) = 1
)
from proteins_chains
left join mains using (entry_id, chain_id);

insert into build.synonyms by name
with uses as (
    select distinct accession, sequence_id, taxon_id, entry_count
    from identities
    join proteins using (accession)
)
select one.accession, first(other.accession order by other.entry_count desc, other.accession) as usual_accession
from uses as one
join uses as other on other.sequence_id = one.sequence_id and coalesce(other.taxon_id = one.taxon_id, true)
group by one.accession;
