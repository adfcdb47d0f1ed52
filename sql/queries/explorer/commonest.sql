-- The complexes with the most entries, each with its best attested state.
with commonest as (from complexes order by entry_count desc, complex_id limit 14)
select distinct on (complex_id) complex_id, commonest.name, commonest.entry_count, state_id, label
from commonest
join states using (complex_id)
order by commonest.entry_count desc, complex_id, states.evidence desc, state_id;
