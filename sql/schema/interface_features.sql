create table if not exists interface_features (
    interface_id varchar not null,
    entry_id varchar not null,
    area float,
    surface_share float,
    shorter_length integer,
    interface_residues integer,
    mean_depth float,
    max_depth float,
    burial_share float,
    full_burial_share float,
    core_residues integer,
    local_density float,
    mean_exposure float,
    mean_neighbours float,
    deep_neighbours float,
    tight_share float,
    wet_ratio float,
    mean_clearance float,
    gap_volume_index float,
    carbon_density float,
    close_carbon_density float,
    packing_energy float,
    partners_per_residue float,
    acceptor_clash_density float,
    hydrophobic_depth float,
    hydrophobic_patch_area float,
    hydrophobic_patch_share float,
    full_apolar_area float,
    apolar_share float,
    apolar_excess float,
    apolar_signal float,
    deep_apolar float,
    hydrophobic_share float,
    hydrophobic_excess float,
    hydrophobic_density float,
    hydrophobic_contacts integer,
    mismatch_density float,
    solvation_energy float,
    residue_propensity float,
    mean_propensity float,
    propensity_excess float,
    propensity_signal float,
    deep_propensity float,
    backbone_share float,
    aromatic_share float,
    aromatic_density float,
    aromatic_contacts integer,
    pi_cation_contacts integer,
    hydrogen_bonds integer,
    salt_bridges integer,
    hydrogen_bond_density float,
    sheet_bond_density float,
    ideal_bond_density float,
    opposite_charge_density float,
    like_charge_density float,
    unsatisfied_density float,
    satisfied_share float,
    cation_share float,
    anion_share float,
    anion_excess float,
    full_charged_share float,
    thickness float,
    circularity float,
    elongation float,
    central_hole float,
    main_patch_share float,
    separation float,
    off_centre float,
    chain_openness float,
    pair_openness float,
    helix_share float,
    strand_share float,
    terminal_share float,
    loose_share float,
    mean_distant_neighbours float,
    segment_length float,
    screw_shift float,
    ring_error float,
    ring_order integer,
    copy_rmsd float,
    isology float,
    b_excess float,
    b_rank_excess float,
    b_signal float,
    b_deep_rank float,
    b_log_ratio float,
    overlap float,
    aa_ala float,
    aa_arg float,
    aa_asn float,
    aa_asp float,
    aa_cys float,
    aa_gln float,
    aa_glu float,
    aa_gly float,
    aa_his float,
    aa_ile float,
    aa_leu float,
    aa_lys float,
    aa_met float,
    aa_phe float,
    aa_pro float,
    aa_ser float,
    aa_thr float,
    aa_trp float,
    aa_tyr float,
    aa_val float,
    aac_ala float,
    aac_arg float,
    aac_asn float,
    aac_asp float,
    aac_cys float,
    aac_gln float,
    aac_glu float,
    aac_gly float,
    aac_his float,
    aac_ile float,
    aac_leu float,
    aac_lys float,
    aac_met float,
    aac_phe float,
    aac_pro float,
    aac_ser float,
    aac_thr float,
    aac_trp float,
    aac_tyr float,
    aac_val float,
    pair_small_small float,
    pair_small_negative float,
    pair_small_positive float,
    pair_small_aromatic float,
    pair_small_hydrophobic float,
    pair_small_amide float,
    pair_negative_negative float,
    pair_negative_positive float,
    pair_negative_aromatic float,
    pair_negative_hydrophobic float,
    pair_negative_amide float,
    pair_positive_positive float,
    pair_positive_aromatic float,
    pair_positive_hydrophobic float,
    pair_positive_amide float,
    pair_aromatic_aromatic float,
    pair_aromatic_hydrophobic float,
    pair_aromatic_amide float,
    pair_hydrophobic_hydrophobic float,
    pair_hydrophobic_amide float,
    pair_amide_amide float
);

comment on table interface_features is 'One row per distinct interface between two proteins: what the classifier measures. A mean is over both sides, weighted by buried area, and a density is a count for each 100 Å².';
comment on column interface_features.interface_id is 'The interface.';
comment on column interface_features.entry_id is 'Its entry.';
comment on column interface_features.area is 'Half of the surface that it buries, in Å². If that is 0, the other features are null.';
comment on column interface_features.surface_share is 'The area over the accessible area of the smaller chain.';
comment on column interface_features.shorter_length is 'Observed residues of the shorter chain.';
comment on column interface_features.interface_residues is 'Residues of both chains that lose over 0.1 Å².';
comment on column interface_features.mean_depth is 'Distance in Å from an interface atom to the nearest atom that keeps over 3 Å², up to 10.';
comment on column interface_features.max_depth is 'The greatest such distance.';
comment on column interface_features.burial_share is 'The part of their accessible area that interface atoms lose.';
comment on column interface_features.full_burial_share is 'The fraction of interface atoms that lose all of it.';
comment on column interface_features.core_residues is 'Ncore: surface residues that lose over 95% of their area.';
comment on column interface_features.local_density is 'LD: the mean number of same-side interface atoms within 12 Å of an interface atom.';
comment on column interface_features.mean_exposure is 'Relative accessibility of the residues in their chain alone.';
comment on column interface_features.mean_neighbours is 'Residues of the same chain within 10 Å, between Cβ atoms.';
comment on column interface_features.deep_neighbours is 'The same, favouring atoms by the square of the share that they lose.';
comment on column interface_features.tight_share is 'The part of the area that is still buried if the partner''s atoms shrink by 0.7 Å.';
comment on column interface_features.wet_ratio is 'The factor by which the area grows if the partner''s atoms grow by a water''s radius.';
comment on column interface_features.mean_clearance is 'Distance in Å from an atom''s van der Waals surface to the partner''s.';
comment on column interface_features.gap_volume_index is 'GVI: the volume of the gaps between the chains over the surface buried, in Å.';
comment on column interface_features.carbon_density is 'Pairs of carbon or sulphur atoms under 5.5 Å.';
comment on column interface_features.close_carbon_density is 'Those under 4 Å.';
comment on column interface_features.packing_energy is 'Lennard-Jones energy of the pairs that are not both polar, in well depths for each 100 Å².';
comment on column interface_features.partners_per_residue is 'Residues of the other chain within 5.5 Å, for each interface residue.';
comment on column interface_features.acceptor_clash_density is 'Pairs of atoms under 3.6 Å that can only accept hydrogen bonds.';
comment on column interface_features.hydrophobic_depth is 'The part of mean_depth that hydrophobic atoms give: carbon and sulphur not bonded to N or O.';
comment on column interface_features.hydrophobic_patch_area is 'Å² lost by the largest connected patch of mostly buried hydrophobic atoms, both sides together.';
comment on column interface_features.hydrophobic_patch_share is 'That patch''s share of the buried surface.';
comment on column interface_features.full_apolar_area is 'Å² lost by carbon and sulphur atoms that are buried fully.';
comment on column interface_features.apolar_share is 'The share of carbon and sulphur in the buried surface.';
comment on column interface_features.apolar_excess is 'That less their share in the chains'' whole surfaces.';
comment on column interface_features.apolar_signal is 'apolar_excess times the root of the area.';
comment on column interface_features.deep_apolar is 'apolar_share, favouring atoms by the square of the share that they lose.';
comment on column interface_features.hydrophobic_share is 'The share of hydrophobic atoms in the buried surface.';
comment on column interface_features.hydrophobic_excess is 'That less their share in the chains'' whole surfaces.';
comment on column interface_features.hydrophobic_density is 'Pairs of hydrophobic atoms under 5 Å.';
comment on column interface_features.hydrophobic_contacts is 'Residue pairs with a hydrophobic contact.';
comment on column interface_features.mismatch_density is 'Pairs of a hydrophobic and a polar atom under 4 Å.';
comment on column interface_features.solvation_energy is 'In kcal/mol, at -16, 6 and 30 cal/mol for each Å² of apolar, polar and charged surface buried.';
comment on column interface_features.residue_propensity is 'RP: the sum of Bahadur''s propensities over the interface residues.';
comment on column interface_features.mean_propensity is 'The mean of those propensities.';
comment on column interface_features.propensity_excess is 'That less their mean over the chains'' whole surfaces.';
comment on column interface_features.propensity_signal is 'propensity_excess times the root of the area.';
comment on column interface_features.deep_propensity is 'mean_propensity, favouring atoms by the square of the share that they lose.';
comment on column interface_features.backbone_share is 'The share of main-chain atoms in the buried surface.';
comment on column interface_features.aromatic_share is 'The share of ring atoms of F, H, W and Y.';
comment on column interface_features.aromatic_density is 'Pairs of ring atoms under 5.5 Å.';
comment on column interface_features.aromatic_contacts is 'Residue pairs with an aromatic contact.';
comment on column interface_features.pi_cation_contacts is 'Residue pairs with a π-cation contact.';
comment on column interface_features.hydrogen_bonds is 'Residue pairs with a hydrogen bond.';
comment on column interface_features.salt_bridges is 'Residue pairs with a salt bridge.';
comment on column interface_features.hydrogen_bond_density is 'Pairs of atoms in a hydrogen bond.';
comment on column interface_features.sheet_bond_density is 'Those between main chains.';
comment on column interface_features.ideal_bond_density is 'Those 2.6 to 3.1 Å long.';
comment on column interface_features.opposite_charge_density is 'Pairs of oppositely charged atoms under 5.5 Å.';
comment on column interface_features.like_charge_density is 'Pairs of like-charged atoms under 5.5 Å.';
comment on column interface_features.unsatisfied_density is 'Polar atoms that the interface buries without a bond across it.';
comment on column interface_features.satisfied_share is 'The part of the buried polar surface whose atoms have such a bond.';
comment on column interface_features.cation_share is 'The share of the side-chain nitrogens of K and R in the buried surface.';
comment on column interface_features.anion_share is 'The share of the side-chain oxygens of D and E.';
comment on column interface_features.anion_excess is 'That less their share in the chains'' whole surfaces.';
comment on column interface_features.full_charged_share is 'The share of charged atoms that are buried fully.';
comment on column interface_features.thickness is 'The interface atoms'' RMS distance from their best plane, in Å.';
comment on column interface_features.circularity is 'Their spread along their middle axis over that along their longest.';
comment on column interface_features.elongation is 'Their spread along their longest axis over the root of the area.';
comment on column interface_features.central_hole is 'Distance in Å from their centre to the nearest of them.';
comment on column interface_features.main_patch_share is 'The share of the largest patch of interface atoms that steps under 5 Å connect.';
comment on column interface_features.separation is 'Distance between the chains'' centres over the sum of their radii of gyration.';
comment on column interface_features.off_centre is 'Distance from the point midway between those centres to the interface''s, on the same scale.';
comment on column interface_features.chain_openness is 'A chain''s accessible area over its atoms to the power 0.76; the geometric mean of the two.';
comment on column interface_features.pair_openness is 'The same for the two chains together.';
comment on column interface_features.helix_share is 'The share of helices in the buried surface.';
comment on column interface_features.strand_share is 'The share of strands that are paired within their own chain.';
comment on column interface_features.terminal_share is 'The share of the first and last ten observed residues in the buried surface.';
comment on column interface_features.loose_share is 'The share of residues with under three neighbours that are over five residues away.';
comment on column interface_features.mean_distant_neighbours is 'The mean number of such neighbours.';
comment on column interface_features.segment_length is 'Interface residues for each stretch of sequence that they come from.';
comment on column interface_features.screw_shift is 'In Å, along the axis of the motion that takes one chain of a homomer to the other; null where ring_order is.';
comment on column interface_features.ring_error is 'Degrees by which that motion''s rotation misses the nearest whole fraction of a turn.';
comment on column interface_features.ring_order is 'The size of the ring that this motion closes; 1 for different proteins. If it closes none, 0, or null if the entry is said to be no crystal.';
comment on column interface_features.copy_rmsd is 'Between the Cβ atoms of a homomer''s two chains, superposed; 0 for different proteins.';
comment on column interface_features.isology is 'The share of buried surface that the same residues give on both sides; 1 for different proteins.';
comment on column interface_features.b_excess is 'B-factors in their chain''s standard deviations, less those of the chains'' surfaces. All b_ features are null unless the entry is a crystal structure.';
comment on column interface_features.b_rank_excess is 'The same for their rank in their chain, from 0 to 1.';
comment on column interface_features.b_signal is 'b_rank_excess times the root of the area.';
comment on column interface_features.b_deep_rank is 'That rank, favouring atoms by the square of the share that they lose.';
comment on column interface_features.b_log_ratio is 'The log of B-factors over their chain''s median.';
comment on column interface_features.overlap is 'Pairs of atoms under 2 Å, over the area plus 500 Å². Above 0.06 the chains run through each other.';
comment on column interface_features.aa_ala is 'AA: the share of Ala in the buried surface.';
comment on column interface_features.aa_arg is 'AA: the share of Arg in the buried surface.';
comment on column interface_features.aa_asn is 'AA: the share of Asn in the buried surface.';
comment on column interface_features.aa_asp is 'AA: the share of Asp in the buried surface.';
comment on column interface_features.aa_cys is 'AA: the share of Cys in the buried surface.';
comment on column interface_features.aa_gln is 'AA: the share of Gln in the buried surface.';
comment on column interface_features.aa_glu is 'AA: the share of Glu in the buried surface.';
comment on column interface_features.aa_gly is 'AA: the share of Gly in the buried surface.';
comment on column interface_features.aa_his is 'AA: the share of His in the buried surface.';
comment on column interface_features.aa_ile is 'AA: the share of Ile in the buried surface.';
comment on column interface_features.aa_leu is 'AA: the share of Leu in the buried surface.';
comment on column interface_features.aa_lys is 'AA: the share of Lys in the buried surface.';
comment on column interface_features.aa_met is 'AA: the share of Met in the buried surface.';
comment on column interface_features.aa_phe is 'AA: the share of Phe in the buried surface.';
comment on column interface_features.aa_pro is 'AA: the share of Pro in the buried surface.';
comment on column interface_features.aa_ser is 'AA: the share of Ser in the buried surface.';
comment on column interface_features.aa_thr is 'AA: the share of Thr in the buried surface.';
comment on column interface_features.aa_trp is 'AA: the share of Trp in the buried surface.';
comment on column interface_features.aa_tyr is 'AA: the share of Tyr in the buried surface.';
comment on column interface_features.aa_val is 'AA: the share of Val in the buried surface.';
comment on column interface_features.aac_ala is 'AAc: the share of Ala in the surface that core residues lose.';
comment on column interface_features.aac_arg is 'AAc: the share of Arg in the surface that core residues lose.';
comment on column interface_features.aac_asn is 'AAc: the share of Asn in the surface that core residues lose.';
comment on column interface_features.aac_asp is 'AAc: the share of Asp in the surface that core residues lose.';
comment on column interface_features.aac_cys is 'AAc: the share of Cys in the surface that core residues lose.';
comment on column interface_features.aac_gln is 'AAc: the share of Gln in the surface that core residues lose.';
comment on column interface_features.aac_glu is 'AAc: the share of Glu in the surface that core residues lose.';
comment on column interface_features.aac_gly is 'AAc: the share of Gly in the surface that core residues lose.';
comment on column interface_features.aac_his is 'AAc: the share of His in the surface that core residues lose.';
comment on column interface_features.aac_ile is 'AAc: the share of Ile in the surface that core residues lose.';
comment on column interface_features.aac_leu is 'AAc: the share of Leu in the surface that core residues lose.';
comment on column interface_features.aac_lys is 'AAc: the share of Lys in the surface that core residues lose.';
comment on column interface_features.aac_met is 'AAc: the share of Met in the surface that core residues lose.';
comment on column interface_features.aac_phe is 'AAc: the share of Phe in the surface that core residues lose.';
comment on column interface_features.aac_pro is 'AAc: the share of Pro in the surface that core residues lose.';
comment on column interface_features.aac_ser is 'AAc: the share of Ser in the surface that core residues lose.';
comment on column interface_features.aac_thr is 'AAc: the share of Thr in the surface that core residues lose.';
comment on column interface_features.aac_trp is 'AAc: the share of Trp in the surface that core residues lose.';
comment on column interface_features.aac_tyr is 'AAc: the share of Tyr in the surface that core residues lose.';
comment on column interface_features.aac_val is 'AAc: the share of Val in the surface that core residues lose.';
comment on column interface_features.pair_small_small is 'AApair: the fraction of contact pairs between ACGPST and ACGPST.';
comment on column interface_features.pair_small_negative is 'AApair: the fraction of contact pairs between ACGPST and DE.';
comment on column interface_features.pair_small_positive is 'AApair: the fraction of contact pairs between ACGPST and HKR.';
comment on column interface_features.pair_small_aromatic is 'AApair: the fraction of contact pairs between ACGPST and FWY.';
comment on column interface_features.pair_small_hydrophobic is 'AApair: the fraction of contact pairs between ACGPST and ILMV.';
comment on column interface_features.pair_small_amide is 'AApair: the fraction of contact pairs between ACGPST and NQ.';
comment on column interface_features.pair_negative_negative is 'AApair: the fraction of contact pairs between DE and DE.';
comment on column interface_features.pair_negative_positive is 'AApair: the fraction of contact pairs between DE and HKR.';
comment on column interface_features.pair_negative_aromatic is 'AApair: the fraction of contact pairs between DE and FWY.';
comment on column interface_features.pair_negative_hydrophobic is 'AApair: the fraction of contact pairs between DE and ILMV.';
comment on column interface_features.pair_negative_amide is 'AApair: the fraction of contact pairs between DE and NQ.';
comment on column interface_features.pair_positive_positive is 'AApair: the fraction of contact pairs between HKR and HKR.';
comment on column interface_features.pair_positive_aromatic is 'AApair: the fraction of contact pairs between HKR and FWY.';
comment on column interface_features.pair_positive_hydrophobic is 'AApair: the fraction of contact pairs between HKR and ILMV.';
comment on column interface_features.pair_positive_amide is 'AApair: the fraction of contact pairs between HKR and NQ.';
comment on column interface_features.pair_aromatic_aromatic is 'AApair: the fraction of contact pairs between FWY and FWY.';
comment on column interface_features.pair_aromatic_hydrophobic is 'AApair: the fraction of contact pairs between FWY and ILMV.';
comment on column interface_features.pair_aromatic_amide is 'AApair: the fraction of contact pairs between FWY and NQ.';
comment on column interface_features.pair_hydrophobic_hydrophobic is 'AApair: the fraction of contact pairs between ILMV and ILMV.';
comment on column interface_features.pair_hydrophobic_amide is 'AApair: the fraction of contact pairs between ILMV and NQ.';
comment on column interface_features.pair_amide_amide is 'AApair: the fraction of contact pairs between NQ and NQ.';
