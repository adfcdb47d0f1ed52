"""Interfaces at atomic detail: lattices, surface areas, interactions and features."""
