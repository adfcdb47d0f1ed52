create or replace view doubtful_assemblies as
select
    assembly_id,
    entry_id,
    stoichiometry,
    is_author,
    1 - probability as doubt,
    reason,
    weakest_interface_id,
    p_weakest,
    missed_interface_id,
    p_missed,
    composition
from judging.assembly_verdicts
join assemblies using (assembly_id, entry_id)
join entries using (entry_id)
where not is_obsolete
order by doubt desc, assembly_id;

comment on view doubtful_assemblies is 'One row per assembly of a crystal structure, the most probably wrong first, by the model behind best_assemblies.';
comment on column doubtful_assemblies.assembly_id is 'The assembly.';
comment on column doubtful_assemblies.entry_id is 'Its entry.';
comment on column doubtful_assemblies.stoichiometry is 'As deposited.';
comment on column doubtful_assemblies.is_author is 'As in assemblies.';
comment on column doubtful_assemblies.doubt is 'The probability that it is wrong. For the best assembly of an entry, it is 1 - confidence.';
comment on column doubtful_assemblies.reason is 'The greater of the doubts, however small.';
comment on column doubtful_assemblies.weakest_interface_id is 'The least likely of the interfaces that it needs to hold together; null for a monomer.';
comment on column doubtful_assemblies.p_weakest is 'The probability that this one lies within an assembly, by the lattice and recurrence but not the records.';
comment on column doubtful_assemblies.missed_interface_id is 'The likeliest interface of its chains that it lacks, among those that a closed assembly could have.';
comment on column doubtful_assemblies.p_missed is 'The probability that this one lies within an assembly, by the lattice and recurrence but not the records.';
comment on column doubtful_assemblies.composition is 'As in assemblies.';
