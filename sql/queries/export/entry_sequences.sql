-- The selected entries, each with the sequences of all its chains, peptides and traces too.
select entry_id, coalesce(list(distinct sequence) filter (is_identified or sequence not ilike '%x%'), []) as sequences
from selected_entries
left join chains using (entry_id)
left join sequences using (sequence_id)
group by entry_id
order by entry_id;
