create or replace macro mixed_log_odds(features_table) as table
with measured as (select interface_id as row_id, * exclude (interface_id, entry_id) from query_table(features_table))
select row_id as interface_id, total as log_odds from tree_sums('mixed_trees', 'measured');

comment on macro table mixed_log_odds is 'The classifier for peptides and nucleic acids: interface_id and log_odds for each row of a table, given by name, with the columns of mixed_features.';
