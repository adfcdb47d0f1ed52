-- The items of a build that is given no alignments: those that were last read stand.
select source as item, null::varchar as inputs, false as is_requested from alignment_files;
