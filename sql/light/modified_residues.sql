-- The residues without their atoms.
select * replace ('' as atom_names, '' as elements, [] as xyz, [] as b_factors) from source.modified_residues;
