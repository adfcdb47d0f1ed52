-- Format 1 has neither names of proteins nor ligands.
select entry_id, chain_index, coalesce(description, 'unnamed ' || kind) as name, []::varchar[] as ligands
from chains
where entry_id in (select unnest($ids));
