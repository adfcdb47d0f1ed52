"""Radii and chemistry of amino acids' heavy atoms, as tables indexed by residue type and atom name."""

from functools import partial

import numpy as np

from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import POLYMER_ATOM_NAMES

BACKBONE, APOLAR, HYDROPHOBIC, DONOR, ACCEPTOR, CATION, ANION, RING = (1 << bit for bit in range(8))

# Å² of X in an extended Ala-X-Ala, with these radii, as FreeSASA tabulates it. An unknown residue counts as alanine.
REFERENCE_AREAS = np.array(
    [
        *(108.76, 238.17, 145.01, 142.76, 132.20, 178.83, 174.18, 81.09, 182.97, 175.73),
        *(179.56, 204.98, 193.10, 199.88, 137.21, 118.34, 140.60, 249.19, 214.19, 151.97, 108.76),
    ]
)


def select_atoms(alphabet: str, atoms: str) -> np.ndarray:
    """A mask from `K:NZ R:NE,NH1 *:O`, where `*` is any residue. Its last row is for an unknown residue."""
    mask = np.zeros((len(alphabet) + 1, len(POLYMER_ATOM_NAMES)), bool)
    for group in atoms.split():
        letters, names = group.split(":")
        rows = range(len(mask)) if letters == "*" else [alphabet.index(letter) for letter in letters]
        mask[np.ix_(rows, [POLYMER_ATOM_NAMES.index(name) for name in names.split(",")])] = True
    return mask


def select_element(alphabet: str, symbol: str) -> np.ndarray:
    return select_atoms(alphabet, "*:" + ",".join(name for name in POLYMER_ATOM_NAMES if name[0] == symbol))


_select = partial(select_atoms, LETTERS)
_element = partial(select_element, LETTERS)


_RINGS = _select("FY:CG,CD1,CD2,CE1,CE2,CZ W:CG,CD1,CD2,NE1,CE2,CE3,CZ2,CZ3,CH2 H:CG,ND1,CD2,CE1,NE2")
_HYDROXYLS = _select("S:OG T:OG1 Y:OH")
_APOLAR = _element("C") | _element("S")
_BESIDE_POLAR = _select("*:C,CA ST:CB DN:CG EQ:CD K:CE R:CD,CZ P:CD Y:CZ W:CD1,CE2 H:CG,CD2,CE1")

# ProtOr's united-atom radii (Tsai et al. 1999), which are FreeSASA's default.
RADII = np.select(
    [
        _element("N"),
        _element("S"),
        _HYDROXYLS | _select("D:OD2 E:OE2 *:OXT"),
        _element("O"),
        _select("*:C DNFYWH:CG EQ:CD RY:CZ W:CD2,CE2"),
        _RINGS,
    ],
    [1.64, 1.77, 1.46, 1.42, 1.61, 1.76],
    1.88,
).astype(np.float32)

CHEMISTRY = (
    BACKBONE * _select("*:N,CA,C,O,OXT")
    + APOLAR * _APOLAR
    + HYDROPHOBIC * (_APOLAR & ~_BESIDE_POLAR)
    + DONOR * (_element("N") & ~_select("P:N") | _HYDROXYLS)
    + ACCEPTOR * (_element("O") | _select("H:ND1,NE2"))
    + CATION * _select("K:NZ R:NE,NH1,NH2")
    + ANION * _select("D:OD1,OD2 E:OE1,OE2")
    + RING * _RINGS
).astype(np.uint8)
