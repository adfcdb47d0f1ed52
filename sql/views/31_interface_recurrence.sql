create or replace view interface_recurrence as
with weights as (
    select
        max(value) filter (term = 'other_forms') as of_forms,
        max(value) filter (term = 'other_forms_without') as of_forms_without,
        max(value) filter (term = 'homologues') as of_homologues,
        max(value) filter (term = 'homologues_without') as of_homologues_without
    from judging.assembler_rates
    where source = 'support'
)
select
    interface_id,
    entry_id,
    group_id,
    other_forms,
    other_forms_known,
    homologues,
    homologues_known,
    of_forms * ln(1 + other_forms) + of_forms_without * ln(1 + other_forms_known - other_forms)
        + of_homologues * ln(1 + homologues) + of_homologues_without * ln(1 + homologues_known - homologues) as support
from judging.recurrence
cross join weights;

comment on view interface_recurrence is 'One row per interface between proteins of 100 Å² or more: how often the database holds the same interface elsewhere.';
comment on column interface_recurrence.interface_id is 'The interface.';
comment on column interface_recurrence.entry_id is 'Its entry.';
comment on column interface_recurrence.group_id is 'Its group in interface_groups, which lists the others.';
comment on column interface_recurrence.other_forms is 'Other crystal forms in which the same two proteins make it. An entry with no lattice is a form of its own.';
comment on column interface_recurrence.other_forms_known is 'Other crystal forms in which those proteins touch at all.';
comment on column interface_recurrence.homologues is 'Other pairs of proteins, from the same families, that make it.';
comment on column interface_recurrence.homologues_known is 'Other such pairs that touch at all.';
comment on column interface_recurrence.support is 'What these counts add to the log-odds of its being biological, by a logistic regression beside the classifier.';
