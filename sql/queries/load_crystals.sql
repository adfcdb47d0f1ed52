-- The graphs of the entries in $ids, with their interfaces' log-odds.
with scores as (
    select entry_id, list(log_odds order by interface_index) as log_odds
    from interface_scores
    join interface_contacts using (entry_id, interface_id)
    where pair_kind = 'protein-protein' and entry_id in (select unnest($ids))
    group by entry_id
)
select lattices.*, coalesce(log_odds, []) as log_odds
from build.lattices
left join scores using (entry_id)
where entry_id in (select unnest($ids))
order by entry_id;
