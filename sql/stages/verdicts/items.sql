-- One item per row of the frame `crystals`. Other entries reach it only through its counts of recurrence.
select
    entry_id as item,
    concat(classifying.input_hash, classifying.version, recurrence::varchar) as inputs,
    edge_count as cost,
    entry_id,
    recurrence
from crystals
join build.items as classifying on classifying.stage = 'classify' and classifying.item = entry_id
order by entry_id;
