create or replace macro consensus_shares(members) as table
with votes as (
    select
        *,
        has_vote::integer / greatest(count(*) filter (has_vote) over (partition by family, entry_id), 1) as vote
    from query_table(members)
)
select
    *,
    round(sum(vote) over (partition by family, oligomeric_state) / nullif(sum(vote) over everyone, 0), 6)
        as consensus_state,
    round(sum(vote) over (partition by family, oligomeric_state, composition) / nullif(sum(vote) over everyone, 0), 6)
        as consensus_stoichiometry,
    round(sum(vote) over alike / nullif(sum(vote) over everyone, 0), 6) as consensus_geometry,
    count(distinct entry_id) filter (has_vote) over alike as entries,
    count(distinct coalesce(crystal_form, entry_id)) filter (has_vote) over alike as crystal_forms
from votes
window everyone as (partition by family), alike as (partition by family, oligomeric_state, composition, geometry);

comment on macro table consensus_shares is 'The vote behind consensus, which qsdb templates counts in the same way. Give it the name of a table of assemblies with the columns family, entry_id, crystal_form, has_vote, oligomeric_state, composition and geometry; family labels the rows that vote together, such as a sequence cluster or a family of homologues. It adds vote, the three consensus shares within each family, and the entries and crystal_forms of each geometry.';
