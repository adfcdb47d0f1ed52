create or replace view fingerprints as
select
    interface_id,
    unnest(range(20)) / 20 as threshold,
    unnest(fingerprint_sequences) as sequences,
    unnest(fingerprint_p_values) as p_value,
    unnest(fingerprint_scores) as score
from interface_evolution
where fingerprint_reason is null;

comment on view fingerprints is 'One row per interface with a PPI fingerprint and identity threshold.';
comment on column fingerprints.interface_id is 'The interface.';
comment on column fingerprints.threshold is 'The least identity to the query of the sequences used.';
comment on column fingerprints.sequences is 'Distinct sequences used, of the chain that has more.';
comment on column fingerprints.p_value is 'Of the interface''s conservation, among random patches of the surface.';
comment on column fingerprints.score is 'Negative if the interface varies less than the rest of the surface; null with too few sequences.';
