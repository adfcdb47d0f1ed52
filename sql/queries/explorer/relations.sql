-- How the states $states are related.
select a.label as first_state, relation, b.label as second_state, qs_global, qs_best, state_a, state_b
from state_relations
join states as a on a.state_id = state_a
join states as b on b.state_id = state_b
where state_a in $states and state_b in $states
order by least(a.evidence, b.evidence) desc, state_a, state_b;
