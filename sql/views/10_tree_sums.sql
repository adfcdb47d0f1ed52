-- All rows walk down all trees together, one level a step. Features are numbered first, since integers join faster.
create or replace macro tree_sums(nodes_table, rows_table) as table
with recursive nodes as materialized (
    select *, case when feature is not null then dense_rank() over (order by feature)::integer end as feature_number
    from query_table(nodes_table)
),
cells as materialized (
    select row_id, feature_number, cell
    from (
        unpivot (select row_id, columns(* exclude (row_id))::double from query_table(rows_table))
        on columns(* exclude (row_id))
        into name feature value cell
    )
    join (select distinct feature, feature_number from nodes) using (feature)
    where not isnan(cell)
),
walk (row_id, node) as (
    select row_id, node from query_table(rows_table), (select node from nodes where is_root)
    union all
    select walk.row_id, case when cell is null then missing when cell <= threshold then low else high end
    from walk
    join nodes using (node)
    left join cells on cells.row_id = walk.row_id and cells.feature_number = nodes.feature_number
    where nodes.feature_number is not null
)
-- Decimals add up to the same in any order, as doubles do not.
select row_id, sum(leaf)::double as total
from walk
join (select node, value::decimal(18, 12) as leaf from nodes where feature is null) using (node)
group by row_id;

comment on macro table tree_sums is 'One row per row_id of a table of numeric features: the total of the leaves that it reaches in a table of trees such as classifier_trees. Both are given by name.';
