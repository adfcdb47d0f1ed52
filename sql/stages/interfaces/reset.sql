-- Forgets the interface stage's results, and the lattice's interfaces with all that refers to them.
delete from interface_contacts where interface_id not in (select interface_id from assembly_edges);
delete from skipped where kind in ('interfaces', 'lattice');
delete from chain_areas;
delete from interface_burial;
delete from interface_features;
delete from interface_scores;
delete from interface_groups;
delete from interface_evolution;
delete from chain_families;
delete from classifier_trees;
delete from classifier_weights;
