-- One row per stage: the method that made its stored results.
select stage, version from stage_versions order by stage;
