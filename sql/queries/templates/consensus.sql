-- The consensus of the templates in the frame found_templates, where each query is one family.
with shares as (
    from consensus_shares('found_templates')
),
-- However many entries a crystal form has, it is one voice. That voice is the louder the closer it is to the query.
voices as (
    select
        *,
        vote / nullif(sum(vote) over (partition by family, coalesce(crystal_form, entry_id)), 0)
            * coverage * exp($closeness * identity) as voice
    from shares
),
supported as (
    select
        *,
        round(coalesce(sum(voice) over alike / sum(voice) over everyone, 0), 6) as support,
        round(coalesce(sum(voice) over akin / sum(voice) over everyone, 0), 6) as stoichiometry_support,
        count(distinct cluster_id) filter (has_vote) over alike as sequence_clusters
    from voices
    window
        everyone as (partition by family),
        akin as (partition by family, stoichiometry),
        alike as (partition by family, geometry)
)
select
    family,
    assembly_id,
    identity,
    coverage,
    chain_count,
    oligomeric_state,
    stoichiometry,
    dense_rank() over (partition by family order by stoichiometry_support desc, support desc, geometry) as geometry,
    consensus_state,
    consensus_stoichiometry,
    consensus_geometry,
    null::double as predicted_qs,
    support,
    stoichiometry_support,
    entries,
    crystal_forms,
    sequence_clusters,
    e_value,
    chains,
    other_chains,
    assembly_stoichiometry,
    symmetry,
    is_author,
    entry_id,
    cluster_id,
    crystal_form,
    method,
    resolution,
    release_date,
    title
from supported
order by family, position;
