-- The matched alignments that a search made. Their paths are relative, and those of the user's files are not.
select distinct source from build.alignment_matches where not starts_with(source, '/') order by source;
