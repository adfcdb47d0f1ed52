-- A branch for each kind of entry: a filter reaches the tables of an inner join, and would not those of a left join.
create or replace view best_assemblies as
select
    entry_id,
    assembly_id,
    coalesce(assemblies.stoichiometry, verdicts.stoichiometry) as stoichiometry,
    confidence,
    reason,
    assemblies.chain_count,
    composition,
    interface_ids
from judging.crystal_verdicts as verdicts
join assemblies using (entry_id, assembly_id)
union all by name
from judging.crystal_verdicts where assembly_id is null
union all by name
select
    entry_id,
    assembly_id,
    stoichiometry,
    'as deposited, with no ' || case when chain_count = 0 then 'protein' else 'lattice' end || ' to judge it by' as reason,
    chain_count,
    composition
from assemblies
anti join judging.crystal_verdicts using (entry_id)
qualify row_number() over (partition by entry_id order by chain_count = 0, not is_author, assembly_index) = 1
union all by name
select entry_id, 'it has no assembly' as reason
from entries
anti join assemblies using (entry_id)
anti join judging.crystal_verdicts using (entry_id);

comment on view best_assemblies is 'One row per entry: the assembly to trust, by its lattice, its deposited records, other crystal forms and homologues.';
comment on column best_assemblies.entry_id is 'The entry.';
comment on column best_assemblies.assembly_id is 'The deposited assembly; null if none of them is right.';
comment on column best_assemblies.stoichiometry is 'Of its proteins.';
comment on column best_assemblies.confidence is 'The probability that it is right; null where no lattice was judged, as for NMR and electron microscopy.';
comment on column best_assemblies.reason is 'Why it was chosen.';
comment on column best_assemblies.chain_count is 'Its protein chains.';
comment on column best_assemblies.composition is 'As in assemblies; null if it is not deposited.';
comment on column best_assemblies.interface_ids is 'The interfaces between its proteins; null where no lattice was judged.';
