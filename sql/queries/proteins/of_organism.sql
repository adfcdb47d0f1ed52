-- The assemblies with a protein of the organisms $names, or of the taxon ids $taxa.
select distinct assembly_id
from chain_proteins
join assembly_chains using (entry_id, chain_id)
where not is_fusion_partner and accession in (
    select accession
    from proteins
    where organism in (select unnest($names::varchar[])) or taxon_id::varchar in (select unnest($taxa::varchar[]))
);
