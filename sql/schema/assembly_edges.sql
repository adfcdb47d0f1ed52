create table if not exists assembly_edges (
    assembly_id varchar not null,
    entry_id varchar not null,
    copy_a integer not null,
    copy_b integer not null,
    interface_id varchar not null
);

comment on table assembly_edges is 'One row per pair of chain copies in contact in an assembly, whatever their polymers.';
comment on column assembly_edges.assembly_id is 'The assembly.';
comment on column assembly_edges.entry_id is 'The entry.';
comment on column assembly_edges.copy_a is 'The copy_index of the copy of the interface''s first chain.';
comment on column assembly_edges.copy_b is 'The copy_index of the copy of its second chain.';
comment on column assembly_edges.interface_id is 'The distinct interface between them.';
