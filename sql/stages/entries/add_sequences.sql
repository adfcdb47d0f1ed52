-- Adds the sequences in new_rows that are not yet stored.
insert into sequences by name
select distinct *
from new_rows
anti join sequences using (sequence_id);
