"""Interfaces at atomic detail: lattices, surface areas, interactions and features."""

from pathlib import Path

SHIPPED_MODEL = Path(__file__).parent / "data"
