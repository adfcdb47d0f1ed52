"""Radii and chemistry of nucleotides' heavy atoms, as tables indexed by base and atom name."""

from functools import partial

import numpy as np

from qsdb.interface.atoms import (
    ACCEPTOR,
    ANION,
    APOLAR,
    BACKBONE,
    DONOR,
    HYDROPHOBIC,
    RING,
    select_atoms,
    select_element,
)
from qsdb.structure.model import POLYMER_ATOM_NAMES, Chain

BASES = "ACGTUI"

# Å² of a nucleotide between two that lack their bases, which is the nearest thing to Ala-X-Ala: the medians that
# validation/test_mixed_interfaces.py measures. Inosine and an unknown base count as adenine.
REFERENCE_AREAS = np.array([321.0, 291.0, 331.0, 310.0, 287.0, 321.0, 321.0])

_select = partial(select_atoms, BASES)
_element = partial(select_element, BASES)
_C2_PRIME = POLYMER_ATOM_NAMES.index("C2'")
_RINGS = _select("*:N1,C2,N3,C4,C5,C6,N7,C8,N9")

# ProtOr's radii for the same groups in proteins, as FreeSASA assigns them.
_RADII = np.select(
    [
        _element("P"),
        _element("N"),
        _select("*:OP1,O2,O4,O6"),
        _element("O"),
        _select("*:C8 AI:C2 CU:C5 CTU:C6"),
        _RINGS,
    ],
    [1.80, 1.64, 1.42, 1.46, 1.76, 1.61],
    1.88,
).astype(np.float32)

_CHEMISTRY = (
    BACKBONE * _select("*:P,OP1,OP2,OP3,O5',C5',C4',O4',C3',O3',C2',O2',C1'")
    + APOLAR * _element("C")
    + HYDROPHOBIC * _select("*:C7 CTU:C5")
    + DONOR * _select("*:N2,N4,N6,O2' GI:N1 TU:N3")
    + ACCEPTOR * (_element("O") | _select("*:N7 A:N1 ACGI:N3"))
    + ANION * _select("*:OP1,OP2,OP3")
    + RING * _RINGS
).astype(np.uint8)

# The atoms by which every base pair, Watson-Crick or wobble, has a hydrogen bond.
PAIRING_ATOMS = [POLYMER_ATOM_NAMES.index(name) for name in ("N1", "N3", "O2", "O6")]


def base_types(chain: Chain) -> np.ndarray:
    """(R,): each observed nucleotide's index in BASES, or the one after them if its base is unknown."""
    return np.array([f"{BASES}N".index(letter) for letter in chain.nucleotides])[chain.positions]


def nucleotide_atoms(chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """The radius and the chemistry of each atom of a nucleic acid."""
    types = base_types(chain)[chain.atom_residues]
    chemistry = _CHEMISTRY[types, chain.atom_names]
    if chain.is_dna:
        chemistry[chain.atom_names == _C2_PRIME] |= HYDROPHOBIC
    return _RADII[types, chain.atom_names], chemistry
