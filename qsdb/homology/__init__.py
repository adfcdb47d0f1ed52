"""Templates for a sequence: finding and grouping them."""
