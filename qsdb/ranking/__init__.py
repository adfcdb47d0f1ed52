"""Ranking templates by the quality predicted for their models."""
