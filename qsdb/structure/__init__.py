"""Structures as plain arrays: reading, assemblies, contacts and symmetry."""
