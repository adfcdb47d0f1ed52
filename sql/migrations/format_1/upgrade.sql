-- From format 1 to format 2. The schema's files then add the tables that start empty.
alter table entries add column is_obsolete boolean default false;
alter table entries alter column is_obsolete drop default;
alter table entries add column ph double;
alter table chains add column nucleotides varchar;
alter table chains add column is_dna boolean;
alter table assemblies add column composition varchar;
alter table assemblies add column pseudo_symmetry varchar;
alter table interface_scores alter column log_odds drop not null;
alter table interface_scores add column unjudged_reason varchar;
alter table interface_contacts add column pair_kind varchar default 'protein-protein';
alter table interface_contacts alter column pair_kind drop default;
alter table interface_burial add column interface_area float;
update interface_burial set interface_area = features.area
from interface_features as features
where features.interface_id = interface_burial.interface_id;

-- Until an entry is read again, it is not known which of its nucleic acids are DNA.
update assemblies
set composition = concat_ws(
    ' + ',
    stoichiometry,
    case nucleic_acid_count when 0 then null when 1 then 'nucleic acid' else nucleic_acid_count || ' nucleic acids' end,
    case peptide_count when 0 then null when 1 then 'peptide' else peptide_count || ' peptides' end,
    case trace_count when 0 then null when 1 then 'trace' else trace_count || ' traces' end
);

create schema if not exists build;

create table build.readings (
    entry_id varchar not null,
    claim varchar not null,
    home varchar not null,
    reader varchar not null,
    reading_id uuid not null
);
insert into build.readings select entry_id, entry_id, source, 'format 1', uuid() from entries;

create table build.sources (path varchar not null, claim varchar not null);
insert into build.sources
select source, entry_id from entries
union all
select source, source from skipped anti join entries using (source) where kind = 'file';

create table build.measured (
    interface_id varchar not null,
    entry_id varchar not null,
    symmetry_operator varchar,
    unjudged_reason varchar
);
insert into build.measured select interface_id, entry_id, symmetry_operator, null from interface_scores;

drop table sources;
drop table stage_versions;
