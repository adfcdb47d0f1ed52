create or replace macro classifier_log_odds(features_table) as table
with measured as (
    select interface_id as row_id, * exclude (interface_id, entry_id)
    from query_table(features_table)
),
rows_with as (from measured where b_excess is not null),
rows_without as (from measured where b_excess is null),
trees_with as (from classifier_trees where uses_b_factors),
trees_without as (from classifier_trees where not uses_b_factors)
select row_id as interface_id, total as log_odds from tree_sums('trees_with', 'rows_with')
union all
select row_id, total from tree_sums('trees_without', 'rows_without');

comment on macro table classifier_log_odds is 'The classifier: interface_id and log_odds for each row of a table, given by name, with the columns of interface_features.';
