-- One row per interface of an entry that has evolutionary evidence: where it lies, and the classifier's features.
select
    chain_a,
    chain_b,
    operator,
    fingerprint_min,
    fingerprint_area,
    fingerprint_abs_max,
    fingerprint_full,
    core_variability,
    covariation_pairs,
    covarying_01,
    covarying_02,
    covarying_04,
    covarying_06,
    coupling_mean
from interfaces
where entry_id = ? and coalesce(fingerprint_min, core_variability, covariation_pairs) is not null
