create table if not exists state_factors (
    complex_id varchar not null,
    state_id varchar not null,
    kind varchar not null,
    factor varchar not null,
    name varchar,
    is_present boolean not null,
    forms_with integer not null,
    forms integer not null,
    other_forms_with integer not null,
    other_forms integer not null,
    p_value double not null,
    is_association boolean not null,
    is_pooled boolean not null
);

comment on table state_factors is 'One row per supported state and factor that sets its supporting entries apart from those of the complex''s other states.';
comment on column state_factors.complex_id is 'The complex.';
comment on column state_factors.state_id is 'The state.';
comment on column state_factors.kind is 'ligand, metal, glycan, nucleic acid, peptide, partner, mutation, construct, fusion, protein, pH or method.';
comment on column state_factors.factor is 'Such as ZN, DNA, P01308 H34D, 23-121 or under 5.5. Crystallisation additives are left out.';
comment on column state_factors.name is 'Of a ligand, or of the protein concerned.';
comment on column state_factors.is_present is 'True if the state has it more often than the others do, and false if less often.';
comment on column state_factors.forms_with is 'The state''s crystal forms in which half of the entries or more have it.';
comment on column state_factors.forms is 'All its crystal forms; for pH and the like, those where it is known.';
comment on column state_factors.other_forms_with is 'The same as forms_with for the other supported states together.';
comment on column state_factors.other_forms is 'The same as forms for them.';
comment on column state_factors.p_value is 'Of Fisher''s exact test, two-sided.';
comment on column state_factors.is_association is 'Whether chance would seldom give it: one complex in twenty at most, over all its states and factors. Otherwise it is only a difference.';
comment on column state_factors.is_pooled is 'Whether the counts are of all the states with its stoichiometry, against those with any other. They are where that tells more.';
