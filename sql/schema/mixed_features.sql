create table if not exists mixed_features (
    interface_id varchar not null,
    entry_id varchar not null,
    area float,
    surface_share float,
    residue_share float,
    nucleic_acids integer,
    peptides integer,
    guest_length integer,
    host_length integer,
    own_copy integer,
    guest_rank float,
    host_rank float,
    guest_best_area float,
    burial_share float,
    contact_density float,
    end_share float,
    apolar_share float,
    backbone_share float,
    hydrogen_bonds integer,
    hydrogen_bond_density float,
    salt_bridges integer,
    base_pairs integer,
    aromatic_contacts integer,
    overlap float
);

comment on table mixed_features is 'One row per interface of a peptide or a nucleic acid, but for a trace''s: what mixed_trees read. One that buries nothing has only its area and kinds.';
comment on column mixed_features.interface_id is 'The interface.';
comment on column mixed_features.entry_id is 'Its entry.';
comment on column mixed_features.area is 'As in interfaces.';
comment on column mixed_features.surface_share is 'The area over all of the guest''s surface. The guest is the chain that is no protein, or else the one with fewer atoms; the other is the host.';
comment on column mixed_features.residue_share is 'The share of the guest''s residues that lose area.';
comment on column mixed_features.nucleic_acids is 'How many of the two chains are nucleic acids.';
comment on column mixed_features.peptides is 'How many are peptides.';
comment on column mixed_features.guest_length is 'The guest''s observed residues.';
comment on column mixed_features.host_length is 'The host''s.';
comment on column mixed_features.own_copy is '1 if the two are copies of one deposited chain, or else 0.';
comment on column mixed_features.guest_rank is 'The area over guest_best_area.';
comment on column mixed_features.host_rank is 'The area over the host''s largest with any chain of the guest''s kind.';
comment on column mixed_features.guest_best_area is 'The guest''s largest area with any chain of the host''s kind: protein, peptide or nucleic acid.';
comment on column mixed_features.burial_share is 'The share of their area that the atoms in it lose.';
comment on column mixed_features.contact_density is 'Pairs of atoms under 5.5 Å apart, for each Å².';
comment on column mixed_features.end_share is 'The share of the guest''s buried area that its first and last residues lose.';
comment on column mixed_features.apolar_share is 'As in interface_features.';
comment on column mixed_features.backbone_share is 'As in interface_features, with sugars and phosphates as backbone.';
comment on column mixed_features.hydrogen_bonds is 'Pairs of residues with one.';
comment on column mixed_features.hydrogen_bond_density is 'Those for each 100 Å².';
comment on column mixed_features.salt_bridges is 'Pairs of residues with one.';
comment on column mixed_features.base_pairs is 'The first chain''s bases that pair with the second''s.';
comment on column mixed_features.aromatic_contacts is 'Pairs of residues whose rings touch.';
comment on column mixed_features.overlap is 'As in interface_features.';
