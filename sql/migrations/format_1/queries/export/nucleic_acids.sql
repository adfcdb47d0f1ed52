-- Format 1 has no sequences of nucleic acids.
select '' as entry_id, '' as nucleotides, '' as record limit 0;
