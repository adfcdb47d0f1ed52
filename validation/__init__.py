"""Checks against the large data sets."""
