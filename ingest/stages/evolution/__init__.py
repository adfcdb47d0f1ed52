"""Fingerprints and covariation of interfaces."""
