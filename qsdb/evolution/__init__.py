"""Evolutionary signals: alignments, conservation and covariation."""
