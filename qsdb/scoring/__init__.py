"""The QS-score, its chain mapping, and complete linkage."""
