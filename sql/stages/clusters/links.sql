-- The links that this version of a stage has kept.
select sequence_hash, links from build.sequence_links where stage = $stage and version = $version;
