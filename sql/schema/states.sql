create table if not exists states (
    state_id varchar not null,
    complex_id varchar not null,
    name varchar not null,
    label varchar not null,
    stoichiometry varchar not null,
    symmetry varchar,
    chain_count integer not null,
    partners varchar[] not null,
    example_assembly_id varchar not null,
    example_chain_id varchar,
    entry_count integer not null,
    crystal_form_count integer not null,
    supporting_entry_count integer not null,
    supporting_form_count integer not null,
    evidence double not null,
    is_supported boolean not null
);

comment on table states is 'One row per state: QS clusters at 0.5, merged across a complex''s sequence clusters where they agree on the chains and residues that both have.';
comment on column states.state_id is 'A hash of the id of its oldest assembly.';
comment on column states.complex_id is 'Its complex.';
comment on column states.name is 'The name of the complex, and the label.';
comment on column states.label is 'What tells it from the complex''s other states: domain-swapped dimer, or A6B6 as in 1znj.';
comment on column states.stoichiometry is 'That of the example.';
comment on column states.symmetry is 'That of the example.';
comment on column states.chain_count is 'That of the example.';
comment on column states.partners is 'In a large complex, the names of its proteins that others replace in other states.';
comment on column states.example_assembly_id is 'A supporting assembly if there is one, and the best resolved.';
comment on column states.example_chain_id is 'Null, unless it is a monomer that nobody deposited: the example is then this one chain of that assembly.';
comment on column states.entry_count is 'Entries that have an assembly in it, or support it.';
comment on column states.crystal_form_count is 'Their crystal forms. An entry with no lattice is one.';
comment on column states.supporting_entry_count is 'Its rows in state_support.';
comment on column states.supporting_form_count is 'Their crystal forms.';
comment on column states.evidence is 'The highest confidence in each of those forms, summed. An entry with no lattice has 1, and a crystal that was not judged 0.8.';
comment on column states.is_supported is 'Whether it is some entry''s best assembly, at a confidence of 0.8 or more, or with no lattice to judge, or as the unswapped form of a supported state.';

create table if not exists assembly_states (
    assembly_id varchar not null,
    entry_id varchar not null,
    complex_id varchar not null,
    state_id varchar not null,
    is_support boolean not null
);

comment on table assembly_states is 'One row per assembly that has a sequence cluster: its complex and its state.';
comment on column assembly_states.assembly_id is 'The assembly.';
comment on column assembly_states.entry_id is 'Its entry.';
comment on column assembly_states.complex_id is 'Its complex.';
comment on column assembly_states.state_id is 'Its state.';
comment on column assembly_states.is_support is 'Whether it supports that state.';

create table if not exists state_support (
    entry_id varchar not null,
    complex_id varchar not null,
    state_id varchar not null,
    assembly_id varchar not null,
    is_deposited boolean not null,
    confidence double
);

comment on table state_support is 'One row per entry that supports a state.';
comment on column state_support.entry_id is 'The entry.';
comment on column state_support.complex_id is 'The complex.';
comment on column state_support.state_id is 'The state.';
comment on column state_support.assembly_id is 'Its best assembly, or the deposited one that holds it.';
comment on column state_support.is_deposited is 'False where the best assembly is a monomer, and that one is larger; or where only the chain''s fold is certain.';
comment on column state_support.confidence is 'As in best_assemblies.';

create table if not exists protein_states (
    accession varchar not null,
    complex_id varchar not null,
    state_id varchar not null,
    entry_count integer not null,
    supporting_entry_count integer not null,
    is_supported boolean not null
);

comment on table protein_states is 'One row per protein and state that it is seen in, by its own entries: a close paralogue or orthologue shares its complex, but does not speak for it here.';
comment on column protein_states.accession is 'The protein.';
comment on column protein_states.complex_id is 'The complex.';
comment on column protein_states.state_id is 'The state.';
comment on column protein_states.entry_count is 'Its entries in that state.';
comment on column protein_states.supporting_entry_count is 'Those that support it.';
comment on column protein_states.is_supported is 'Whether any does.';
