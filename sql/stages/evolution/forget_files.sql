-- Forgets the alignments that are no longer in `files`, or have changed.
delete from alignment_files
where (source, size, modified_ns) not in (select (source, size, modified_ns) from files);
