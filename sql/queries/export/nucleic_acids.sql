-- The nucleic acids of the selected entries, each with its FASTA record.
select
    entry_id,
    nucleotides,
    '>' || regexp_replace(entry_id || '_' || chain_id, '\s', '_', 'g') || if(is_dna, ' DNA', ' RNA')
    || coalesce(' ' || regexp_replace(description, '\s+', ' ', 'g'), '') || chr(10) || nucleotides || chr(10) as record
from chains
join selected_entries using (entry_id)
where nucleotides <> ''
order by entry_id, chain_index;
