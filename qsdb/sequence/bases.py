"""Nucleotides as small integers, which follow those of the amino acids, and their substitution scores."""

import numpy as np

from qsdb.sequence.alphabet import UNKNOWN

BASES = "ACGT"
FIRST_BASE = UNKNOWN + 1

# (4, 4): NCBI's NUC.4.4, less its codes for ambiguous bases.
BASE_SCORES = np.where(np.eye(len(BASES), dtype=np.bool_), 5, -4).astype(np.int32)

_CODES = bytes(FIRST_BASE + BASES.index(chr(byte)) if chr(byte) in BASES else UNKNOWN for byte in range(256))


def as_dna(nucleotides: str) -> str:
    return nucleotides.replace("U", "T")


def encode_bases(nucleotides: str) -> np.ndarray:
    """FIRST_BASE plus each letter's index in BASES, as uint8. U is T, and anything else is UNKNOWN."""
    return np.frombuffer(bytearray(as_dna(nucleotides), "ascii", "replace").translate(_CODES), np.uint8)
