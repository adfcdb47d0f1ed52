-- Format 1 has no contacts of peptides or nucleic acids, and no verdicts.
select
    assembly_id,
    entry_id,
    list(distinct sequence_id) as protein_ids,
    []::varchar[] as peptide_ids,
    cluster_id,
    chain_count as assembly_chain_count,
    false as has_other_polymers,
    stoichiometry as assembly_stoichiometry,
    null::varchar as assembly_composition,
    symmetry,
    null::varchar as pseudo_symmetry,
    is_author,
    trace_count = 0 as has_vote,
    null::boolean as is_best,
    null::double as doubt,
    null::integer as lattice_chain_count,
    null::double as lattice_confidence,
    crystal_form, method, resolution, release_date, title
from chains
join assembly_chains using (entry_id, chain_index)
join assemblies using (assembly_id, entry_id)
join entries using (entry_id)
where sequence_id in (select unnest($ids)) and chain_type is not null and cluster_id is not null
group by all
order by assembly_id;
