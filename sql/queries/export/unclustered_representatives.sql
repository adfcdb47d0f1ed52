-- Nucleic acids and peptides are in no cluster. Of the selected assemblies that hold nothing else, add one for each set
-- of identical chains. A trace may be a protein that is already represented, and so stays out.
insert into representatives by name
with contents as (
    select assembly_id, list_sort(list((coalesce(nucleotides, sequence_id, entry_id), is_dna))) as molecules
    from assemblies
    join selected_assemblies using (assembly_id)
    join assembly_chains using (assembly_id, entry_id)
    join chains using (entry_id, chain_id)
    where cluster_id is null and trace_count = 0
    group by assembly_id
)
select assembly_id, entry_id, count(*) over members as represents, stoichiometry, resolution, composition
from contents
join assemblies using (assembly_id)
join entries using (entry_id)
where not is_obsolete
window members as (partition by molecules)
qualify row_number() over (members order by is_author desc, resolution nulls last, assembly_id) = 1
order by assembly_id;
