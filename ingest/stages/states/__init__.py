"""Complexes, their states and their factors."""
