create or replace view interface_recurrence as
with seen as (
    select interface_id, entry_id, group_id, protein_pair, family_pair, coalesce(crystal_form, entry_id) as form
    from interface_groups
    join entries using (entry_id)
),
forms as (select group_id, protein_pair, count(distinct form) - 1 as other_forms from seen group by all),
all_forms as (select protein_pair, count(distinct form) - 1 as other_forms_known from seen group by all),
homologues as (select group_id, count(distinct protein_pair) - 1 as homologues from seen group by all),
all_homologues as (select family_pair, count(distinct protein_pair) - 1 as homologues_known from seen group by all),
weights as (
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
from seen
join forms using (group_id, protein_pair)
join all_forms using (protein_pair)
join homologues using (group_id)
join all_homologues using (family_pair)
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
