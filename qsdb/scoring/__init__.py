"""The QS-score, its chain mapping, and complete linkage."""

DECIMALS = 6  # of a score
