-- The deposited assemblies of entry $entry, with their states.
with own_states as (
    select assembly_id, state_id, label as state, is_supported, complex_id, complexes.name as complex, supported_state_count
    from (from assembly_states where entry_id = $entry)
    join states using (state_id, complex_id)
    join complexes using (complex_id)
)
select
    assembly_id,
    assemblies.composition,
    symmetry,
    assemblies.is_author,
    is_software,
    1 - doubt as probability,
    reason,
    cluster_id,
    own_states.* exclude (assembly_id)
from assemblies
left join (from doubtful_assemblies where entry_id = $entry) using (assembly_id)
left join own_states using (assembly_id)
where assemblies.entry_id = $entry
order by assembly_index;
