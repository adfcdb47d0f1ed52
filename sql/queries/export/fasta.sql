-- One FASTA record for each amino-acid chain of the selected entries.
select
    '>' || regexp_replace(entry_id || '_' || chain_id, '\s', '_', 'g') || ' ' || sequence_id
    || coalesce(' ' || regexp_replace(description, '\s+', ' ', 'g'), '') || chr(10) || sequence || chr(10)
from chains
join selected_entries using (entry_id)
join sequences using (sequence_id)
order by entry_id, chain_index;
