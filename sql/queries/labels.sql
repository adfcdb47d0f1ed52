-- What to call the assemblies in $ids.
select assembly_id, composition, pseudo_symmetry from assemblies where assembly_id in (select unnest($ids::varchar[]));
