-- The tables and views of format 1. Any other in such a file is the user's.
select 'main.' || unnest([
    'alignment_files', 'assemblies', 'assembly_chains', 'assembly_edges', 'atoms', 'build_changes', 'build_stages',
    'chain_areas', 'chain_families', 'chains', 'changes', 'classifier_trees', 'classifier_weights',
    'cluster_spreads', 'clusters', 'consensus', 'contacts', 'coordinates', 'disagreements', 'doubtful_assemblies',
    'entries', 'fingerprints', 'interface_burial', 'interface_contacts', 'interface_evolution',
    'interface_features', 'interface_groups', 'interface_recurrence', 'interface_residues', 'interface_scores',
    'interfaces', 'linkage', 'qs_scores', 'qsdb_format', 'residue_areas', 'residue_contacts', 'residues',
    'sequences', 'skipped', 'sources', 'stage_versions'
]);
