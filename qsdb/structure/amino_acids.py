"""The amino acids among some residues, with their parents' atoms, and their Cβ atoms."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.alphabet import LETTERS, encode
from qsdb.structure.atoms import Found, Residues
from qsdb.structure.model import ATOM_NAMES, CA, CB, MAX_COORDINATE, C, N, O
from qsdb.structure.residues import ATOM_CODES, ATOM_SPELLINGS, OTHER, SYNONYM

_GLYCINE = LETTERS.index("G")
_OXT = ATOM_NAMES.index("OXT")
_NEIGHBOUR_CA = 4.5  # Å; Cα atoms of bonded residues are 3.8 Å apart


def find_amino_acids(residues: Residues, rows: np.ndarray, *, is_declared: bool) -> Found:
    """Unless a sequence says that `rows` are one polymer, a hetero residue that is joined to none is a ligand."""
    found = _amino_acids(
        rows,
        residues.starts,
        residues.types[rows],
        residues.letters[rows] == ord(OTHER),
        residues.is_hetero[rows] & (not is_declared),
        residues.keys(rows),
        residues.atom_names,
        residues.altlocs,
        residues.is_observed,
        residues.is_heavy,
        residues.xyz,
        residues.b_factors,
    )
    return Found(*found)


@kernel
def _amino_acids(
    rows: np.ndarray,
    starts: np.ndarray,
    types: np.ndarray,
    is_unnamed: np.ndarray,
    may_be_ligand: np.ndarray,
    numbers: np.ndarray,
    names: np.ndarray,
    altlocs: np.ndarray,
    is_observed: np.ndarray,
    is_heavy: np.ndarray,
    xyz: np.ndarray,
    b_factors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """The residues among `rows` that are amino acids of a chain, with the first conformer of their parents' atoms.

    Atoms are put in the order of ATOM_NAMES, so that a file's own order changes nothing. `types`, `is_unnamed`,
    `may_be_ligand` and `numbers` go with `rows`.
    """
    slots = np.full((len(rows), 40), -1, np.int32)
    repeats, synonyms = 0, np.empty(slots.shape[1], np.int32)
    has_other_atoms = np.zeros(len(rows), np.bool_)
    for k, row in enumerate(rows):
        spellings = ATOM_SPELLINGS[types[k]]
        synonyms[:] = -1
        for atom in range(starts[row], starts[row + 1]):
            column = 0
            while spellings[column] != names[atom] and spellings[column] != -1:
                column += 1
            if spellings[column] == -1:
                has_other_atoms[k] |= is_observed[atom] and is_heavy[atom]
            elif is_observed[atom]:
                code = ATOM_CODES[types[k], column]
                if code >= SYNONYM:
                    if synonyms[code - SYNONYM] < 0:
                        synonyms[code - SYNONYM] = atom
                elif slots[k, code] < 0:
                    slots[k, code] = atom
                elif code == CA and altlocs[atom] == altlocs[slots[k, CA]]:
                    repeats += 1
        if slots[k, O] >= 0:  # then O2 is a modifying group's, and no C-terminal oxygen
            synonyms[_OXT] = -1
        for code in range(len(synonyms)):
            if slots[k, code] < 0:
                slots[k, code] = synonyms[code]
        if is_unnamed[k] and min(slots[k, N], slots[k, C]) < 0:
            slots[k, CA] = -1

    def is_bonded(k: int, other: int) -> bool:
        if not 0 <= other < len(rows) or slots[other, CA] < 0:
            return False
        a, b = xyz[slots[k, CA]], xyz[slots[other, CA]]
        return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2 < _NEIGHBOUR_CA**2

    kept, atom_starts = np.empty(len(rows), np.int64), np.zeros(len(rows) + 1, np.int32)
    size = min(15 * len(rows), len(xyz))
    codes, kept_xyz, kept_b = np.empty(size, np.uint8), np.empty((size, 3)), np.empty(size, np.float32)
    count = total = last = 0
    for k, row in enumerate(rows):
        if slots[k, CA] < 0 or (count and numbers[last] == numbers[k]):
            continue
        if may_be_ligand[k] and not (is_bonded(k, k - 1) or is_bonded(k, k + 1)):
            continue
        for code in range(slots.shape[1]):
            atom = slots[k, code]
            if atom >= 0:
                codes[total] = code
                kept_b[total] = np.rint(b_factors[atom] * 100.0) / 100 if abs(b_factors[atom]) < MAX_COORDINATE else 0
                for axis in range(3):
                    kept_xyz[total, axis] = np.rint(xyz[atom, axis] * 1000) / 1000
                total += 1
        kept[count] = row
        has_other_atoms[count] = has_other_atoms[k]
        last = k
        count += 1
        atom_starts[count] = total
    atoms = (codes[:total], kept_xyz[:total], kept_b[:total])
    return kept[:count], atom_starts[: count + 1], *atoms, has_other_atoms[:count], repeats


def beta_carbons(
    sequence: str, positions: np.ndarray, atom_starts: np.ndarray, atom_names: np.ndarray, xyz: np.ndarray
) -> np.ndarray:
    """`Chain.cb`: each residue's Cβ, built from N, CA and C where it is missing; Cα for glycine, or failing that."""
    hand = -1.0 if sequence.islower() else 1.0
    return _beta_carbons(encode(sequence)[positions], atom_starts, atom_names, xyz, hand)


@kernel
def _beta_carbons(
    types: np.ndarray, atom_starts: np.ndarray, atom_names: np.ndarray, xyz: np.ndarray, hand: float
) -> np.ndarray:
    points = np.empty((len(types), 3))
    found = np.empty(CB + 1, np.int64)
    for residue in range(len(types)):
        found[:] = -1
        for atom in range(atom_starts[residue], atom_starts[residue + 1]):
            if atom_names[atom] <= CB:
                found[atom_names[atom]] = atom
        for axis in range(3):
            points[residue, axis] = xyz[found[CB] if found[CB] >= 0 else found[CA], axis]
        if found[CB] < 0 and types[residue] != _GLYCINE and min(found[N], found[C]) >= 0:
            n, ca, c = xyz[found[N]], xyz[found[CA]], xyz[found[C]]
            for x in range(3):  # ideal tetrahedral geometry, in the frame of the two backbone bonds
                y, z = (x + 1) % 3, (x + 2) % 3
                normal = (ca[y] - n[y]) * (c[z] - ca[z]) - (ca[z] - n[z]) * (c[y] - ca[y])
                points[residue, x] += -0.5827 * hand * normal + 0.5680 * (ca[x] - n[x]) - 0.5407 * (c[x] - ca[x])
    return points
