-- The UniProt residues in each of the assemblies $ids that has few constructs.
select assembly_id, string_agg(format('{}-{}', first, last), ', ' order by first, last) as residues
from (
    select assembly_id, uniprot_start as first, max(uniprot_end) as last
    from assembly_chains
    join chain_proteins using (entry_id, chain_id)
    where assembly_id in (select unnest($ids::varchar[])) and not is_fusion_partner
    group by assembly_id, uniprot_start
)
group by assembly_id
having count(*) <= 3;
