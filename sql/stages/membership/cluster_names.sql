-- Names each sequence cluster after its proteins, each once.
with members as (
    select distinct cluster_id, chain_cluster_id, entry_id, chain_id, description
    from assemblies
    join assembly_chains using (assembly_id, entry_id)
    join chains using (entry_id, chain_id)
    join sequences using (sequence_id)
    where cluster_id is not null and chain_type is not null
),
molecules as (
    from spellings where not is_organism
),
-- A chain is called after the protein that most of it is. An accession does not tell one antibody from another,
-- nor the parts of a polyprotein, so there the entry's own name is kept.
mains as (
    select
        entry_id,
        chain_id,
        proteins.name as protein,
        molecules.name as own_name,
        stem,
        is_immune or proteins.name ilike '%polyprotein%' as is_own_kept,
        is_immune,
        is_shouted,
        is_vague
    from chain_proteins
    join proteins using (accession)
    left join molecules on given = chain_proteins.name
    where not is_fusion_partner and proteins.name is not null
    qualify row_number()
        over (partition by entry_id, chain_id order by chain_end - chain_start desc, chain_start, accession) = 1
),
labelled as (
    select
        cluster_id,
        chain_cluster_id,
        entry_id,
        coalesce(if(is_own_kept, own_name, null), protein, molecules.name) as name,
        coalesce(if(is_own_kept, mains.stem, null), protein, molecules.stem) as stem,
        coalesce(mains.is_immune, molecules.is_immune, false) as is_immune,
        coalesce(mains.is_shouted, molecules.is_shouted) as is_shouted,
        coalesce(mains.is_vague and is_own_kept, molecules.is_vague) as is_vague,
        protein is not null as has_accession
    from members
    left join mains using (entry_id, chain_id)
    left join molecules on given = description
),
votes as (
    select
        cluster_id,
        chain_cluster_id,
        first({name: name, stem: stem, is_immune: is_immune} order by is_shouted, name, stem, is_immune) as label,
        bool_or(is_vague) as is_vague,
        bool_or(has_accession and not is_immune) as is_known,
        count(distinct entry_id) as uses,
        min(entry_id) as first_entry
    from labelled
    where name is not null
    group by cluster_id, chain_cluster_id, lower(name)
),
winners as (
    select cluster_id, unnest(first(label order by is_vague, is_known desc, uses desc, first_entry, label))
    from votes
    group by cluster_id, chain_cluster_id
),
-- The heavy and light chains of one Fab, and the like, are named together.
together as (
    select cluster_id, if(count(distinct lower(name)) > 1, max(stem), max(name)) as name, bool_or(is_immune) as is_immune
    from winners
    group by cluster_id, lower(stem)
),
listed as (
    select cluster_id, list(name order by is_immune, lower(name), name) as names
    from (
        select cluster_id, max(name) as name, bool_or(is_immune) as is_immune
        from together
        group by cluster_id, lower(name)
    )
    group by cluster_id
)
update clusters
set name = array_to_string(names[:4], ' + ') || if(len(names) > 4, format(' + {} more', len(names) - 4), '')
from listed
where clusters.cluster_id = listed.cluster_id;
