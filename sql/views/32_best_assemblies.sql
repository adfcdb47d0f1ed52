create or replace view best_assemblies as
with deposited as (
    select entry_id, arg_min(assembly_id, (chain_count = 0, not is_author, assembly_index)) as assembly_id
    from assemblies
    anti join judging.crystal_verdicts using (entry_id)
    group by entry_id
),
chosen as (
    from judging.crystal_verdicts
    union all by name
    select
        entry_id,
        assembly_id,
        case when assembly_id is null then 'it has no assembly' else 'as deposited, with no lattice to judge it by' end
            as reason
    from entries
    anti join judging.crystal_verdicts using (entry_id)
    left join deposited using (entry_id)
)
select
    entry_id,
    assembly_id,
    coalesce(assemblies.stoichiometry, chosen.stoichiometry) as stoichiometry,
    confidence,
    reason,
    coalesce(assemblies.chain_count, chosen.chain_count) as chain_count,
    composition,
    interface_ids
from chosen
left join assemblies using (entry_id, assembly_id);

comment on view best_assemblies is 'One row per entry: the assembly to trust, by its lattice, its deposited records, other crystal forms and homologues.';
comment on column best_assemblies.entry_id is 'The entry.';
comment on column best_assemblies.assembly_id is 'The deposited assembly; null if none of them is right.';
comment on column best_assemblies.stoichiometry is 'Of its proteins.';
comment on column best_assemblies.confidence is 'The probability that it is right; null where no lattice was judged, as for NMR and electron microscopy.';
comment on column best_assemblies.reason is 'Why it was chosen.';
comment on column best_assemblies.chain_count is 'Its protein chains.';
comment on column best_assemblies.composition is 'As in assemblies; null if it is not deposited.';
comment on column best_assemblies.interface_ids is 'The interfaces between its proteins; null where no lattice was judged.';
