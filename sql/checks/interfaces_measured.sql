-- Each interface of a measured entry has the rows of scores, residues and features that its kind gets, and no other has any.
with expected as (
    select
        interface_id,
        100 + 11 * (a.chain_id is not null and b.chain_id is not null)::integer as parts
    from interface_contacts as contacts
    left join chain_areas as a on a.entry_id = contacts.entry_id and a.chain_index = chain_index_a
    left join chain_areas as b on b.entry_id = contacts.entry_id and b.chain_index = chain_index_b
    where contacts.entry_id in (select entry_id from chain_areas union select entry_id from interface_scores)
),
found as (
    select interface_id, 1 as part from interface_burial
    union all select interface_id, 10 from interface_features
    union all select interface_id, 10 from mixed_features
    union all select interface_id, 100 from interface_scores where isfinite(log_odds) or unjudged_reason is not null
    union all select interface_id, -parts from expected
)
select interface_id from found group by interface_id having sum(part) <> 0;
