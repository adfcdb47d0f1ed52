-- The interfaces of entry $entry, the largest first.
select interface_id, chain_a, chain_b, symmetry_operator, pair_kind, area, p_biological, assembly_ids, unjudged_reason
from interfaces
where entry_id = $entry
order by area desc nulls last, interface_id;
