-- One item per complex whose clusters are all linked, with its members as JSON, the best examples first.
-- If it has several QS clusters, `compared_entry_ids` has the entries of their examples.
with copies as (
    select assembly_id, entry_id, chain_id, chain_index, count(*) as copies
    from assembly_chains
    where chain_type is not null
    group by all
),
named as (
    select entry_id, chain_id, list(distinct accession) as accessions
    from chain_proteins
    where not is_fusion_partner
    group by all
),
contents as (
    select
        assembly_id,
        list_sort(list({chain_index: chain_index, chain_id: chain_id, protein_id: protein_id, copies: copies})) as chains,
        list_sort(list_distinct(flatten(list(accessions) filter (accessions is not null)))) as accessions
    from copies
    join chains using (entry_id, chain_id, chain_index)
    join sequences using (sequence_id)
    left join build.constructs using (chain_cluster_id)
    left join named using (entry_id, chain_id)
    group by assembly_id
),
best as (
    select
        entry_id,
        assembly_id as best_id,
        assembly_id is null and (chain_count = 1 or confidence < $min_confidence) as is_lone,
        confidence,
        coalesce(confidence >= $min_confidence, true) as is_confident
    from best_assemblies
),
members as (
    select
        complex_id,
        cluster_id,
        qs_cluster,
        assembly_id,
        entry_id,
        reading_id::varchar as reading_id,
        coalesce(crystal_form, entry_id) as crystal_form,
        concat(coalesce(release_date, date '9999-01-01'), assembly_id) as age,
        stoichiometry,
        symmetry,
        chain_count,
        chains,
        coalesce(accessions, []) as accessions,
        partners,
        confidence,
        -- With no lattice there is no packing to mistake for an assembly.
        coalesce(confidence, if(space_group is null, 1, $min_confidence))::double as weight,
        -- One subunit of a filament is no monomer.
        assembly_id is not distinct from best_id and not (is_helical and chain_count = 1) as is_best,
        is_confident,
        -- The entry is of one protein, and no deposited assembly is right: its monomer is, or is all that is certain.
        coalesce(is_lone and assembly_index = min(assembly_index) over entry, false)
            and count(distinct complex_id) over entry = 1 as holds_monomer,
        row_number() over (
            partition by complex_id
            order by assembly_id is distinct from best_id or not is_confident, trace_count > 0, not is_author, resolution nulls last, assembly_id
        ) as rank
    from qs_clusters(0.5)
    join assemblies using (assembly_id, cluster_id)
    join build.cluster_complexes using (cluster_id)
    join contents using (assembly_id)
    join entries using (entry_id)
    join build.readings using (entry_id)
    join best using (entry_id)
    window entry as (partition by entry_id)
),
partners as (
    select complex_id, list_sort(list(distinct {protein_id: protein_id, name: constructs.name})) as partner_names
    from (select complex_id, unnest(partners) as chain_cluster_id from build.cluster_complexes)
    join build.constructs using (chain_cluster_id)
    group by complex_id
),
examples as (
    select complex_id, list(entry_id) as entry_ids
    from (
        select complex_id, arg_min(entry_id, rank) as entry_id from members group by complex_id, cluster_id, qs_cluster
        union all
        select complex_id, arg_min(entry_id, rank) from members where holds_monomer group by complex_id, is_confident
    )
    group by complex_id
    having count(*) > 1
),
gathered as (
    select complex_id, list(members order by rank) as members, sum(chain_count) as cost
    from members
    group by complex_id
    having count(qs_cluster) = count(*)
)
select
    complex_id as item,
    to_json({complex_id: complex_id, name: name, partners: coalesce(partner_names, []), members: members})::varchar as inputs,
    cost::bigint as cost,
    coalesce(entry_ids, []) as compared_entry_ids
from gathered
join (select distinct complex_id, name from build.cluster_complexes) using (complex_id)
left join partners using (complex_id)
left join examples using (complex_id)
order by complex_id;
