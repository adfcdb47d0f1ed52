-- The supported states of the complexes $complexes, the best attested first.
select complex_id, state_id, label, chain_count
from states
where is_supported and complex_id in $complexes
order by evidence desc, state_id;
