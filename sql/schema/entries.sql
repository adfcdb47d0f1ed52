create table if not exists entries (
    entry_id varchar not null,
    title varchar,
    method varchar,
    resolution double,
    release_date date,
    revision_date date,
    crystal_form varchar,
    space_group varchar,
    cell double[],
    fractionalizer double[],
    ncs_operators double[],
    source varchar not null,
    sha256 varchar not null,
    is_obsolete boolean,
    ph double
);

comment on table entries is 'One row per entry.';
comment on column entries.entry_id is 'The PDB id in lower case, short where it has a short form; for any other, the stem of the file, after the names of its folders if others share it, and with #2 for a second pose.';
comment on column entries.title is 'The title in the file.';
comment on column entries.method is 'The experimental method, such as X-RAY DIFFRACTION.';
comment on column entries.resolution is 'In Å.';
comment on column entries.release_date is 'The date of the first revision.';
comment on column entries.revision_date is 'The date of the latest revision.';
comment on column entries.crystal_form is 'The first entry of its form. Entries with the same chain clusters and space group are one form, but are split wherever a sorted cell edge jumps by over 5%, so a form may span more; null if there is no lattice, or it is obsolete.';
comment on column entries.space_group is 'The extended Hermann-Mauguin symbol.';
comment on column entries.cell is 'a, b and c in Å, then α, β and γ in degrees.';
comment on column entries.fractionalizer is 'The 3 × 4 matrix, by rows, from deposited to fractional coordinates.';
comment on column entries.ncs_operators is 'The 3 × 4 matrices that complete the asymmetric unit, end to end.';
comment on column entries.source is 'The path of the file that it was read from.';
comment on column entries.sha256 is 'The hash of that file.';
comment on column entries.is_obsolete is 'Whether its file says that it is withdrawn or superseded. If so it is in no cluster, statistic or lookup.';
comment on column entries.ph is 'Of the crystal''s growth, or of the sample.';
