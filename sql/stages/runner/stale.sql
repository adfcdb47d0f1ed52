-- The stale items of a stage, of those in `wanted` and those on record. An item that is_due is to be done now, and any
-- other is only forgotten. A new version alone is no reason to forget what cannot be redone.
with compared as (
    select
        item,
        md5(inputs) as new_hash,
        wanted.item is null or inputs is not null and new_hash is distinct from done.input_hash as is_outdated,
        coalesce(is_requested and (is_outdated or done.version <> $version), false) as is_due,
        done.item is not null as is_on_record
    from wanted
    full join (from build.items where stage = $stage) as done using (item)
)
select $stage as stage, item, new_hash as input_hash, $version as version, is_due
from compared
where is_due or is_outdated and is_on_record;
