create or replace view consensus as
select * exclude (majority_assembly_id, entry_has_majority, form_has_majority) from judging.consensus;

comment on view consensus is 'One row per assembly that has a sequence cluster: how much of the cluster agrees with it. Monomers count, and an entry has one vote in a cluster.';
comment on column consensus.assembly_id is 'The assembly.';
comment on column consensus.entry_id is 'The entry.';
comment on column consensus.cluster_id is 'Its sequence cluster.';
comment on column consensus.oligomeric_state is 'mono, homo or hetero.';
comment on column consensus.stoichiometry is 'As in assemblies.';
comment on column consensus.qs_cluster is 'As in qs_clusters(0.5).';
comment on column consensus.structure_id is 'The first assembly of the cluster with the same state, stoichiometry and QS cluster.';
comment on column consensus.vote is 'Its share of its entry''s vote; 0 if it lost a Cα trace.';
comment on column consensus.consensus_state is 'The share of the votes for its oligomeric state; null if the cluster has no votes.';
comment on column consensus.consensus_stoichiometry is 'The share for its state and its number of copies of each protein.';
comment on column consensus.consensus_geometry is 'The share for its state, stoichiometry and QS cluster.';
comment on column consensus.entries is 'The entries that vote for that structure.';
comment on column consensus.crystal_forms is 'Their distinct crystal forms; an entry with no lattice is one of its own.';
comment on column consensus.composition is 'As in assemblies. Only the proteins have a part in the vote.';
