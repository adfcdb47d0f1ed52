"""The shape of each amino acid, from PDBFixer's residue templates, and its rotamers."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path

import gemmi
import numpy as np
from scipy.spatial.transform import Rotation

from qsdb.errors import QsdbError
from qsdb.modelling.geometry import angles, dihedrals, frames
from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES, UNKNOWN
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, N, O

# Half of the distance at which two atoms start to repel each other. Polar pairs come closer, in hydrogen bonds.
RADII = np.array([{"C": 1.8, "N": 1.45, "O": 1.35, "S": 1.75}[name[0]] for name in ATOM_NAMES])

# Engh & Huber (1991), in Å and degrees: PDBFixer's backbones are up to 5° from these.
N_CA, CA_C, C_N, C_O = 1.458, 1.525, 1.329, 1.231
N_CA_C, CA_C_N, C_N_CA, CA_C_O, O_C_N = np.radians([111.2, 116.2, 121.7, 120.8, 123.0])
_BONDS = {(N, CA): N_CA, (CA, C): CA_C, (C, O): C_O}
_ANGLES = {(N, CA, C): N_CA_C, (CA, C, O): CA_C_O, (N, CA, CB): np.radians(110.5), (C, CA, CB): np.radians(110.1)}

# For each residue, the atoms that end its chi torsions, each with its usual angles and their rough shares.
_CHI1 = {-65: 0.55, 180: 0.33, 62: 0.12}
_CHAIN = {180: 0.66, -65: 0.19, 65: 0.15}
_RING = {90: 0.5, 70: 0.2, 110: 0.2, -25: 0.1}
_AMIDE = {-40: 0.35, 0: 0.2, 40: 0.2, -80: 0.1, 100: 0.08, 180: 0.07}
_ACID = {-15: 0.5, -55: 0.3, 45: 0.2}
_CHIS: dict[str, dict[str, dict[int, float]]] = {
    "R": {"CG": _CHI1, "CD": {180: 0.82, -65: 0.14, 65: 0.04}, "NE": _CHAIN, "CZ": {180: 0.46, -85: 0.28, 85: 0.26}},
    "N": {"CG": _CHI1, "OD1": _AMIDE},
    "D": {"CG": _CHI1, "OD1": _ACID},
    "C": {"SG": _CHI1},
    "Q": {"CG": _CHI1, "CD": _CHAIN, "OE1": _AMIDE},
    "E": {"CG": _CHI1, "CD": _CHAIN, "OE1": _ACID},
    "H": {"CG": _CHI1, "ND1": {-75: 0.5, 75: 0.35, 165: 0.15}},
    "I": {"CG1": {-63: 0.78, 62: 0.14, -170: 0.08}, "CD1": {170: 0.78, -60: 0.17, 70: 0.05}},
    "L": {"CG": {-65: 0.66, 180: 0.33, 62: 0.01}, "CD1": {175: 0.6, 62: 0.39, -60: 0.01}},
    "K": {"CG": _CHI1, "CD": _CHAIN, "CE": _CHAIN, "NZ": _CHAIN},
    "M": {"CG": _CHI1, "SD": {180: 0.55, -62: 0.35, 65: 0.1}, "CE": {-70: 0.4, 72: 0.35, 180: 0.25}},
    "F": {"CG": _CHI1, "CD1": _RING},
    "S": {"OG": {63: 0.47, -63: 0.31, 180: 0.22}},
    "T": {"OG1": {61: 0.47, -61: 0.46, -172: 0.07}},
    "W": {"CG": _CHI1, "CD1": {95: 0.5, -100: 0.33, -5: 0.17}},
    "Y": {"CG": _CHI1, "CD1": _RING},
    "V": {"CG1": {175: 0.74, -62: 0.19, 63: 0.07}},
}
_CHI1_SPREAD = {0: 1.0, -12: 0.4, 12: 0.4}  # for rings, whose far atoms move a long way with chi1


@dataclass(frozen=True, eq=False)
class Shape:
    """Atoms are indexes in ATOM_NAMES, and angles are in radians."""

    side_chain: np.ndarray  # (S,) atoms from Cβ on
    rotamers: np.ndarray  # (K, S, 3), in the frame of `geometry.frames` at Cα
    rotamer_chis: np.ndarray  # (K, X)
    rotamer_energies: np.ndarray  # (K,): minus the logarithm of the share
    chis: list[tuple[int, ...]]  # X torsions
    bonds: dict[tuple[int, int], float]
    angles: dict[tuple[int, int, int], float]
    rigid_torsions: dict[tuple[int, int, int, int], float]  # those that keep centres chiral and groups flat


def require_extra() -> Path:
    """The folder of PDBFixer's templates. Reading them as files keeps PDBFixer's downloads out of reach."""
    package = find_spec("pdbfixer")
    if not (package and package.origin and find_spec("openmm")):
        raise QsdbError("building a model needs OpenMM and PDBFixer; install them with: pip install openmm pdbfixer")
    return Path(package.origin).parent / "templates"


@cache
def shape(code: int) -> Shape:
    """The shape of a residue type; an unknown one is alanine's."""
    if code == UNKNOWN:
        return shape(LETTERS.index("A"))
    letter = LETTERS[code]
    residue = gemmi.read_structure(str(require_extra() / f"{RESIDUE_NAMES[code]}.pdb"))[0][0][0]
    xyz = np.full((len(ATOM_NAMES), 3), np.nan)
    for atom in residue:
        xyz[ATOM_NAMES.index(atom.name)] = atom.pos.tolist()
    xyz = (xyz - xyz[CA]) @ frames(xyz[N], xyz[CA], xyz[C]).T
    atoms = np.flatnonzero(~np.isnan(xyz[:, 0])).tolist()
    distances = np.linalg.norm(xyz[:, None] - xyz, axis=2)
    partners = {a: [b for b in atoms if 0 < distances[a, b] < 1.9] for a in atoms}
    triples = [(a, b, c) for b in atoms for a, c in combinations(partners[b], 2)]
    path = [N, CA, CB, *map(ATOM_NAMES.index, _CHIS.get(letter, ()))]
    chis = [tuple(path[k : k + 4]) for k in range(len(path) - 3)]
    rotamers, rotamer_chis, shares = _rotamers(letter, xyz, chis, partners)
    side_chain = np.array([a for a in atoms if a >= CB], int)
    ideal_angles = {key: float(angles(*xyz[list(key)])) for key in triples}
    return Shape(
        side_chain,
        rotamers[:, side_chain],
        rotamer_chis,
        -np.log(shares / shares.max()),
        chis,
        {(a, b): _BONDS.get((a, b), distances[a, b]) for a in atoms for b in partners[a] if a < b},
        ideal_angles if letter == "P" else {key: _ANGLES.get(key, value) for key, value in ideal_angles.items()},
        _rigid_torsions(letter, xyz, partners),
    )


def _rotamers(
    letter: str, xyz: np.ndarray, chis: list[tuple[int, ...]], partners: dict[int, list[int]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    choices = list(_CHIS.get(letter, {}).values())
    if letter in "FHWY":
        choices[0] = {a + step: p * q for a, p in choices[0].items() for step, q in _CHI1_SPREAD.items()}
    values = np.radians(list(product(*choices)))
    shares = np.prod(list(product(*(choice.values() for choice in choices))), axis=1)
    rotamers = np.repeat(xyz[None], len(values), axis=0)
    for chi, wanted in zip(chis, values.T, strict=True):
        a, b, c, d = (rotamers[:, atom] for atom in chi)
        axes = (c - b) / np.linalg.norm(c - b, axis=1, keepdims=True)
        turns = Rotation.from_rotvec(axes * (wanted - dihedrals(a, b, c, d))[:, None]).as_matrix()
        moved = [chi[2]]
        for atom in moved:
            moved += [other for other in partners[atom] if other not in moved and other != chi[1]]
        rotamers[:, moved] = (rotamers[:, moved] - c[:, None]) @ turns.transpose(0, 2, 1) + c[:, None]
    return rotamers, values, shares


def _rigid_torsions(
    letter: str, xyz: np.ndarray, partners: dict[int, list[int]]
) -> dict[tuple[int, int, int, int], float]:
    keys = [(atom, *others) for atom, others in partners.items() if len(others) == 3]
    flat = {a for a in partners if a > CB} if letter in "FHWY" else set()
    if letter == "R":
        flat = {ATOM_NAMES.index(name) for name in ("NE", "CZ")}
    for b, c in combinations(sorted(flat), 2):
        ends = [[atom for atom in partners[near] if atom != far] for near, far in ((b, c), (c, b))]
        if c in partners[b] and all(ends):
            keys.append((ends[0][-1], b, c, ends[1][0]))
    torsions = {}
    for a, b, c, d in keys:
        value = float(dihedrals(*xyz[[a, b, c, d]]))
        torsions[a, b, c, d] = np.pi * round(value / np.pi) if abs(np.sin(value)) < 0.3 else value
    return torsions
