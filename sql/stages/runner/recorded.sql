-- Those of the items in `wanted` that are on record, as stale ones that are only to be forgotten.
select stage, item, input_hash, version, false as is_due from build.items semi join wanted using (item) where stage = $stage;
