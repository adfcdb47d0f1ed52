"""Complexes, their states, how those are related, and what sets each apart."""

MIN_CONFIDENCE = 0.8  # of an entry's best assembly, for it to support a state
LARGE = 5  # proteins, from which the entries of a complex need not have all of them
