create table if not exists interface_evolution (
    interface_id varchar not null,
    entry_id varchar not null,
    alignments_hash varchar not null,
    fingerprint_scores float[],
    fingerprint_p_values float[],
    fingerprint_sequences integer[],
    fingerprint_min double,
    fingerprint_area double,
    fingerprint_abs_max double,
    fingerprint_full double,
    core_variability double,
    fingerprint_reason varchar,
    covariation_pairs integer,
    covarying_01 integer,
    covarying_02 integer,
    covarying_04 integer,
    covarying_06 integer,
    coupling_mean double,
    covariation_reason varchar
);

comment on table interface_evolution is 'One row per interface of which a chain has an alignment. A null means no evidence, and the reasons say why.';
comment on column interface_evolution.interface_id is 'The interface.';
comment on column interface_evolution.entry_id is 'Its entry.';
comment on column interface_evolution.alignments_hash is 'A hash of the alignments used; the row is redone when they change.';
comment on column interface_evolution.fingerprint_scores is 'The PPI fingerprint at 20 identity thresholds. The view fingerprints reads it.';
comment on column interface_evolution.fingerprint_p_values is 'The P-value at each threshold.';
comment on column interface_evolution.fingerprint_sequences is 'Distinct sequences at each threshold, of the chain that has more.';
comment on column interface_evolution.fingerprint_min is 'The lowest score of the fingerprint. Negative means conserved.';
comment on column interface_evolution.fingerprint_area is 'The area under the fingerprint, over identities from 0 to 1.';
comment on column interface_evolution.fingerprint_abs_max is 'The largest absolute score of the fingerprint.';
comment on column interface_evolution.fingerprint_full is 'The score with the whole alignment.';
comment on column interface_evolution.core_variability is 'The variability of the most buried residues less that of the free surface, in standard deviations of the latter.';
comment on column interface_evolution.fingerprint_reason is 'Why there is no fingerprint.';
comment on column interface_evolution.covariation_pairs is 'Contact pairs of surface residues that are neither close in sequence nor within 8 Å in one chain.';
comment on column interface_evolution.covarying_01 is 'Those of them whose PSICOV score is above 0.1.';
comment on column interface_evolution.covarying_02 is 'Those above 0.2.';
comment on column interface_evolution.covarying_04 is 'Those above 0.4.';
comment on column interface_evolution.covarying_06 is 'Those above 0.6.';
comment on column interface_evolution.coupling_mean is 'The mean PSICOV score of all touching pairs that pass those filters, on the surface or not.';
comment on column interface_evolution.covariation_reason is 'Why there are no covariation scores.';
