-- One item per complex with several supported states: its supporting entries, as JSON, each with all that could set it apart.
with supporters as (
    from state_support
    semi join (from complexes where supported_state_count > 1) using (complex_id)
),
held as (
    select distinct entry_id, chain_id, kind, is_dna, sequence_id
    from supporters
    join assembly_chains using (assembly_id, entry_id)
    join chains using (entry_id, chain_id)
),
stretches as (
    select entry_id, is_fusion_partner, coalesce(usual_accession, accession) as accession, sequence_id
    from held
    join chain_proteins using (entry_id, chain_id)
    left join build.synonyms using (accession)
    where kind = 'protein'
),
-- Each entry's constructs of the proteins that the complex has several constructs of.
constructs as (
    select complex_id, entry_id, span, name
    from held
    join supporters using (entry_id)
    join sequences using (sequence_id)
    join build.constructs using (chain_cluster_id)
    where span is not null
    qualify count(distinct span) over (partition by complex_id, protein_id) > 1
),
factors as (
    select entry_id, ligands.kind, component_id as factor, name
    from (select *, unnest(chain_ids) as chain_id from ligands semi join supporters using (entry_id)) as ligands
    semi join held using (entry_id, chain_id)
    where component_id not in (select unnest($additives::varchar[]))
    union all
    select entry_id, 'nucleic acid', if(is_dna, 'DNA', 'RNA'), null from held where kind = 'nucleic_acid'
    union all
    select entry_id, 'peptide', 'peptide', null from held where kind = 'peptide'
    union all
    select entry_id, 'partner', unnest(partners), null from supporters join states using (state_id)
    union all
    select
        entry_id,
        'mutation',
        coalesce(usual_accession, accession) || ' ' || case mutations.kind
            when 'substitution' then original || uniprot_position || residues
            when 'deletion' then 'Δ' || uniprot_position || if(len(original) > 1, '-' || uniprot_position + len(original) - 1, '')
            else uniprot_position || 'ins' || residues
        end,
        name
    from mutations
    semi join held using (entry_id, chain_id)
    left join build.synonyms using (accession)
    left join proteins using (accession)
    where mutations.kind in ('substitution', 'deletion', 'insertion') and uniprot_position is not null
    union all
    select entry_id, 'construct', span, name from constructs
    union all
    select entry_id, 'fusion', accession, name from stretches left join proteins using (accession) where is_fusion_partner
    union all
    -- In a large complex, files leave out a few accessions at random.
    select entry_id, 'protein', accession, name || coalesce(' (' || organism || ')', '')
    from stretches
    join supporters using (entry_id)
    join (select complex_id from complexes where protein_count < $large) using (complex_id)
    left join proteins using (accession)
    where not is_fusion_partner
    union all
    select entry_id, 'pH', case when ph < 5.5 then 'under 5.5' when ph > 8 then 'over 8' else '5.5 to 8' end, null
    from entries
    semi join supporters using (entry_id)
    where ph is not null
    union all
    select entry_id, 'method', method, null from entries semi join supporters using (entry_id) where method is not null
),
listed as (
    select entry_id, list_sort(list(distinct {kind: kind, factor: factor, name: name})) as factors
    from factors
    group by entry_id
),
gathered as (
    select
        complex_id as item,
        list(
            {
                state_id: state_id,
                stoichiometry: stoichiometry,
                crystal_form: coalesce(crystal_form, entry_id),
                factors: coalesce(factors, [])
            }
            order by entry_id
        ) as observations
    from supporters
    join states using (state_id, complex_id)
    join entries using (entry_id)
    left join listed using (entry_id)
    group by complex_id
)
select item, to_json(observations)::varchar as inputs, len(observations) as cost
from gathered
order by item;
