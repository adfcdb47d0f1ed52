"""The QS-score, its chain mapping, and complete linkage."""

DECIMALS = 6  # of a score
DEFAULT_THRESHOLD = 0.5  # the QS-score under which two structures differ
