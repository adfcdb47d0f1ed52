"""Templates for a sequence: finding, grouping and ranking them."""
