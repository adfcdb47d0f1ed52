-- Every table is joined once on entry_id, so that a filter on it reaches them all.
create or replace view best_assemblies as
with deposited as (
    select entry_id, arg_min(assembly_id, (chain_count = 0, not is_author, assembly_index)) as first_id
    from assemblies
    group by entry_id
)
select
    entries.entry_id,
    assemblies.assembly_id,
    coalesce(assemblies.stoichiometry, verdicts.stoichiometry) as stoichiometry,
    confidence,
    case
        when reason is not null then reason
        when first_id is null then 'it has no assembly'
        else 'as deposited, with no lattice to judge it by'
    end as reason,
    coalesce(assemblies.chain_count, verdicts.chain_count) as chain_count,
    composition,
    interface_ids
from entries
left join judging.crystal_verdicts as verdicts on verdicts.entry_id = entries.entry_id
left join deposited on deposited.entry_id = entries.entry_id
left join assemblies
    on assemblies.entry_id = entries.entry_id
    and assemblies.assembly_id = case when verdicts.entry_id is null then first_id else verdicts.assembly_id end;

comment on view best_assemblies is 'One row per entry: the assembly to trust, by its lattice, its deposited records, other crystal forms and homologues.';
comment on column best_assemblies.entry_id is 'The entry.';
comment on column best_assemblies.assembly_id is 'The deposited assembly; null if none of them is right.';
comment on column best_assemblies.stoichiometry is 'Of its proteins.';
comment on column best_assemblies.confidence is 'The probability that it is right; null where no lattice was judged, as for NMR and electron microscopy.';
comment on column best_assemblies.reason is 'Why it was chosen.';
comment on column best_assemblies.chain_count is 'Its protein chains.';
comment on column best_assemblies.composition is 'As in assemblies; null if it is not deposited.';
comment on column best_assemblies.interface_ids is 'The interfaces between its proteins; null where no lattice was judged.';
