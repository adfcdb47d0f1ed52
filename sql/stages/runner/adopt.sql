-- Records the items in `wanted` as done.
insert into build.items by name
select $stage as stage, item, md5(coalesce(inputs, '')) as input_hash, $version as version from wanted;
