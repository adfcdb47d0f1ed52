-- The factors of the states $ids, the associations first.
select states.name as state, state_factors.* exclude (complex_id)
from state_factors
join states using (state_id)
where state_id in (select unnest($ids::varchar[]))
order by not is_association, not is_present, p_value, state, kind, factor;
