-- Records that the entries in new_rows have been read.
insert into build.readings by name select *, uuid() as reading_id from new_rows;
