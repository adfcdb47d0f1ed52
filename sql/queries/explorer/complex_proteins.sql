-- The proteins of complex $complex, the commonest first.
select accession, name, organism, entry_count as entries
from proteins
where accession in (select unnest(accessions) from complexes where complex_id = $complex)
order by entry_count desc, accession;
