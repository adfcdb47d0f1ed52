-- What the classifier knows of the interfaces of entry $entry.
select features.*, evolution.* exclude (interface_id, entry_id)
from (
    from interface_features where entry_id = $entry
    union all by name
    from mixed_features where entry_id = $entry
) as features
left join (from interface_evolution where entry_id = $entry) as evolution using (interface_id);
