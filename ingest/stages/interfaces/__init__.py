"""Lattices, and the features of every interface."""
