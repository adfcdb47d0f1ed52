-- Of the selected assemblies, one for each state that they support: deposited as such, whole, and best resolved.
create temporary table representatives as
select
    assembly_id,
    entry_id,
    complex_id,
    state_id,
    name,
    count(*) over members as represents,
    if(is_deposited, assemblies.stoichiometry, 'A') as stoichiometry,
    resolution,
    if(is_deposited, composition, 'A') as composition,
    if(is_deposited, null, chain_id) as chain_id
from state_support
join selected_assemblies using (assembly_id)
join assemblies using (assembly_id, entry_id)
join entries using (entry_id)
join states using (state_id, complex_id)
left join (
    select assembly_id, arg_min(chain_id, chain_index) as chain_id
    from assembly_chains
    where chain_type is not null and assembly_id in (select assembly_id from state_support where not is_deposited)
    group by assembly_id
) using (assembly_id)
window members as (partition by state_id)
qualify row_number() over (
    members order by not is_deposited, trace_count > 0, is_author desc, resolution nulls last, assembly_id
) = 1
order by assembly_id;
