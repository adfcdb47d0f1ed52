"""Amino acids as small integers, and their substitution scores."""

import numpy as np
from scoring_matrices import ScoringMatrix

LETTERS = "ARNDCQEGHILKMFPSTWYV"
UNKNOWN = 20
RESIDUE_NAMES = (
    *("ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY", "HIS", "ILE"),
    *("LEU", "LYS", "MET", "PHE", "PRO", "SER", "THR", "TRP", "TYR", "VAL", "UNK"),
)

# (21, 21), in the order of LETTERS and then X.
BLOSUM62 = np.asarray(ScoringMatrix.from_name("BLOSUM62").shuffle(LETTERS + "X")).astype(np.int32)

_CODES = bytes(LETTERS.index(c) if (c := chr(byte).upper()) in set(LETTERS) else UNKNOWN for byte in range(256))


def encode(sequence: str) -> np.ndarray:
    """Each letter's index in LETTERS, whatever its case, as uint8; anything else is UNKNOWN."""
    return np.frombuffer(bytearray(sequence, "ascii", "replace").translate(_CODES), np.uint8)
