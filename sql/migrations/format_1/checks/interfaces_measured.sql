-- Each interface of a measured entry has one row of residues, of features and of scores, and no other has any.
with expected as (
    select interface_id from interface_contacts where entry_id in (select entry_id from chain_areas)
),
found as (
    select interface_id, 1 as part from interface_burial
    union all select interface_id, 10 from interface_features
    union all select interface_id, 100 from interface_scores where isfinite(log_odds)
    union all select interface_id, 1000 from expected
)
select interface_id from found group by interface_id having sum(part) <> 1111;
