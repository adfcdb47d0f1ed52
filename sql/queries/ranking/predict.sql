-- The predicted QS-score of each row of the frame ranked_rows, from the frames ranker_trees and ranker_weights.
-- The trees give the score of an oligomer if the target is one. The weights give the log-odds that it is a monomer,
-- from its leading monomer and its leading oligomer.
with cells as (
    unpivot (
        select lookup, chain_count = 1 as is_monomer, columns(* exclude (lookup))::double
        from ranked_rows
        where is_leading = 1
    )
    on columns(* exclude (lookup, is_monomer))
    into name feature value cell
),
monomers as (
    select lookup, 1 / (1 + exp(-sum(weight * (least(greatest(cell, low), high) - centre)))) as p_monomer
    from cells
    join ranker_weights using (is_monomer, feature)
    group by lookup
)
select
    round(
        case
            when sequence_count > 1 then least(greatest(total, 0), 1)
            when chain_count = 1 then p_monomer
            else (1 - p_monomer) * least(greatest(total, 0), 1)
        end,
        4
    ) as predicted_qs
from ranked_rows
join tree_sums('ranker_trees', 'ranked_rows') using (row_id)
left join monomers using (lookup)
order by row_id;
