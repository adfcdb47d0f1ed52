-- One row, if $id is a stored assembly or a state: what it is.
with named as (
    select assembly_id, state_id from assembly_states where assembly_id = $id
    union all
    select example_assembly_id, state_id from states where state_id = $id
)
select assembly_id, state_id, label as state, is_supported, complex_id, complexes.name as complex, title
from named
join assemblies using (assembly_id)
join entries using (entry_id)
join states using (state_id)
join complexes using (complex_id);
