-- One row: what entry $entry is made of, in words.
with own_chains as (
    from chains where entry_id = $entry
),
stretches as (
    from chain_proteins where entry_id = $entry
),
molecules as (
    select
        chain_index,
        auth_chain_id,
        coalesce(is_fusion_partner, false) as is_partner,
        coalesce(
            if(lower(stretches.name) = lower(proteins.name), proteins.name, nullif(stretches.name, '')),
            proteins.name,
            nullif(description, ''),
            'unnamed ' || replace(kind, '_', ' ')
        ) || coalesce(
            ' (' || accession || concat(', ' || proteins.organism, if(is_fusion_partner, ', fusion partner', '')) || ')',
            ''
        ) as molecule
    from own_chains
    left join stretches using (chain_id)
    left join proteins using (accession)
),
chimeras as (
    select chain_id from stretches group by chain_id having count(distinct accession) > 1
),
changes as (
    select
        chain_index,
        auth_chain_id,
        -- In a chimera, each protein has its own numbers.
        if(chain_id in (from chimeras), ' in ' || accession, '') as protein,
        coalesce(uniprot_position, 1e9) as place,
        case mutations.kind
            when 'substitution' then concat(original, uniprot_position, residues)
            when 'deletion' then concat(
                'Δ', uniprot_position, if(len(original) > 1, '-' || (uniprot_position + len(original) - 1), '')
            )
            when 'insertion' then concat(uniprot_position, 'ins', if(len(residues) > 6, len(residues)::varchar, residues))
            else mutations.kind
        end as change
    from (from mutations where entry_id = $entry) as mutations
    join own_chains using (chain_id)
),
mutants as (
    select chain_index, auth_chain_id, string_agg(change, ' ' order by place, change) || protein as mutant
    from (select distinct * from changes)
    group by chain_index, auth_chain_id, protein
),
molecule_lines as (
    select
        min(chain_index) as first_chain,
        is_partner,
        string_agg(distinct auth_chain_id, ',' order by auth_chain_id) || ': ' || molecule as line
    from molecules
    group by molecule, is_partner
),
mutant_lines as (
    select min(chain_index) as first_chain, string_agg(auth_chain_id, ',' order by auth_chain_id) || ': ' || mutant as line
    from mutants
    group by mutant
),
ligand_lines as (
    select
        max(atom_count) as size,
        concat(
            if(count(*) > 1, count(*) || ' ', ''),
            label,
            ' (' || lower(min(name) filter (kind = 'ligand' and length(name) <= 40)) || ')'
        ) as line
    from (select *, if(kind = 'glycan', 'glycan', component_id) as label from ligands where entry_id = $entry)
    group by label
)
select
    entry_id,
    (select list(line order by first_chain, is_partner, line) from molecule_lines) as molecules,
    (select list(line order by first_chain, line) from mutant_lines) as mutations,
    (select list(line order by size desc, line) from ligand_lines) as ligands,
    ph,
    is_obsolete
from entries
where entry_id = $entry;
