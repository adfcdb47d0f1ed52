"""QS-scores within each sequence cluster."""
