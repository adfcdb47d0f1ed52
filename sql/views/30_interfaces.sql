create or replace view interfaces as
with held as (
    select interface_id, entry_id, assembly_id from assembly_edges
    union
    -- If all the keys of a grouping are short, DuckDB packs them into numbers, and a subquery's ids stop above it.
    select 'too long to be packed', 'too long to be packed', null
),
-- Any filter on the ids reaches every branch of a union, as it would not reach the tables of a left join.
parts as (
    select interface_id, entry_id, chain_a, chain_b, operator, contact_count, pair_kind from interface_contacts
    union all by name
    select interface_id, entry_id, list_sort(list(assembly_id)) as assembly_ids from held group by interface_id, entry_id
    union all by name
    select interface_id, entry_id, interface_area from interface_burial
    union all by name
    select interface_id, entry_id, b_excess from interface_features
    union all by name
    select interface_id, entry_id, symmetry_operator, log_odds, unjudged_reason from interface_scores
),
measured as (
    select interface_id, entry_id, any_value(columns(* exclude (interface_id, entry_id)))
    from parts
    group by interface_id, entry_id
),
terms as (
    select
        interface_id,
        entry_id,
        classifier_weights.*,
        case feature
            when 'fingerprint_min' then fingerprint_min
            when 'fingerprint_area' then fingerprint_area
            when 'fingerprint_abs_max' then fingerprint_abs_max
            when 'fingerprint_full' then fingerprint_full
            when 'core_variability' then core_variability
            when 'covarying_01' then covarying_01
            when 'covarying_02' then covarying_02
            when 'covarying_04' then covarying_04
            when 'covarying_06' then covarying_06
            when 'coupling_mean' then coupling_mean
        end as known
    from interface_evolution, classifier_weights
),
signals as (
    select
        interface_id,
        entry_id,
        sum((weight * (least(greatest(known, low), high) - centre))::decimal(18, 12))::double as shift,
        string_agg(distinct signal, ', ' order by signal desc) as names
    from terms
    where known is not null
    group by interface_id, entry_id
)
select
    interface_id,
    entry_id,
    chain_a,
    chain_b,
    operator,
    symmetry_operator,
    coalesce(assembly_ids, []) as assembly_ids,
    contact_count,
    round(interface_area::double, 3) as area,
    1 / (1 + exp(-log_odds - coalesce(shift, 0))) as p_biological,
    case when log_odds is not null then
        concat_ws(', ', 'structure', case when b_excess is not null then 'B-factors' end, names)
    end as evidence,
    fingerprint_min,
    fingerprint_area,
    fingerprint_abs_max,
    fingerprint_full,
    core_variability,
    fingerprint_reason,
    covariation_pairs,
    covarying_01,
    covarying_02,
    covarying_04,
    covarying_06,
    coupling_mean,
    covariation_reason,
    unjudged_reason,
    pair_kind
from measured
left join interface_evolution using (interface_id, entry_id)
left join signals using (interface_id, entry_id)
where contact_count is not null;

comment on view interfaces is 'One row per distinct interface, of an assembly or of the crystal lattice. The features of those between proteins are in interface_features, and of the others in mixed_features.';
comment on column interfaces.interface_id is 'The entry id and a number: 4hhb-i1 between two proteins, and 1lcd-j1 for any other kind.';
comment on column interfaces.entry_id is 'The entry.';
comment on column interfaces.chain_a is 'The first chain, where it was deposited.';
comment on column interfaces.chain_b is 'The second chain, moved by the operator.';
comment on column interfaces.operator is 'The 3 × 4 matrix, by rows, that moves the second chain.';
comment on column interfaces.symmetry_operator is 'The same in fractional coordinates, as -x+1,y,-z; null if it is none of the crystal''s.';
comment on column interfaces.assembly_ids is 'The assemblies that contain it; none for a contact of the lattice alone.';
comment on column interfaces.contact_count is 'Residue pairs whose Cβ or C3′ atoms are under 12 Å apart.';
comment on column interfaces.area is 'Half of the surface that it buries, in Å²; null for a trace, and after a build with --no-interfaces.';
comment on column interfaces.p_biological is 'The probability that it is biological, from its structure and any alignments. Recurrence has no part in it. Null if it is not judged.';
comment on column interfaces.evidence is 'What that rests on: structure, and any of B-factors, fingerprint and covariation.';
comment on column interfaces.fingerprint_min is 'As in interface_evolution.';
comment on column interfaces.fingerprint_area is 'As in interface_evolution.';
comment on column interfaces.fingerprint_abs_max is 'As in interface_evolution.';
comment on column interfaces.fingerprint_full is 'As in interface_evolution.';
comment on column interfaces.core_variability is 'As in interface_evolution.';
comment on column interfaces.fingerprint_reason is 'As in interface_evolution.';
comment on column interfaces.covariation_pairs is 'As in interface_evolution.';
comment on column interfaces.covarying_01 is 'As in interface_evolution.';
comment on column interfaces.covarying_02 is 'As in interface_evolution.';
comment on column interfaces.covarying_04 is 'As in interface_evolution.';
comment on column interfaces.covarying_06 is 'As in interface_evolution.';
comment on column interfaces.coupling_mean is 'As in interface_evolution.';
comment on column interfaces.covariation_reason is 'As in interface_evolution.';
comment on column interfaces.unjudged_reason is 'Why it has no p_biological, such as missing side chains.';
comment on column interfaces.pair_kind is 'The two polymers, of protein, trace, peptide, DNA and RNA and in that order, as protein-DNA.';
