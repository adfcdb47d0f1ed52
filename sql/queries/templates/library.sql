-- The sequences that a lookup searches.
select sequence from sequences where is_identified;
