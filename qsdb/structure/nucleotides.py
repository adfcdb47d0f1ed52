"""The nucleotides among some residues, with their parents' atoms."""

from collections.abc import Mapping
from functools import cache

import gemmi
import numpy as np

from qsdb.structure.atoms import Found, Residues
from qsdb.structure.model import ATOM_NAMES, POLYMER_ATOM_NAMES
from qsdb.structure.residues import NUCLEOTIDE, OTHER, SIMULATION_BASES, packed

P, C3, O2, C1 = (POLYMER_ATOM_NAMES.index(name) for name in ("P", "C3'", "O2'", "C1'"))

_NEIGHBOUR_C3 = 7.5  # Å; C3′ atoms of bonded nucleotides are 5 to 7 Å apart
_OLD_NAMES = {"O1P": "OP1", "O2P": "OP2", "O3P": "OP3", "C5M": "C7"}
_CODE_OF = {name: code for code, name in enumerate(POLYMER_ATOM_NAMES) if code >= len(ATOM_NAMES)}
_CODE_OF |= {name.replace("'", "*"): code for name, code in _CODE_OF.items()}
_CODE_OF |= {old: _CODE_OF[name] for old, name in _OLD_NAMES.items()}
_SPELLINGS, _CODES = np.array(sorted((packed(name), code) for name, code in _CODE_OF.items())).T


def find_nucleotides(residues: Residues, rows: np.ndarray, *, is_declared: bool) -> Found:
    """Unless a sequence says that all of `rows` are one polymer, a nucleotide that is joined to none is a ligand."""
    atoms, owners = residues.atoms_of(rows)
    names = residues.atom_names[atoms]
    places = np.searchsorted(_SPELLINGS, names).clip(max=len(_SPELLINGS) - 1)
    is_known, is_observed = _SPELLINGS[places] == names, residues.is_observed[atoms]
    has_other_atoms = np.zeros(len(rows), bool)
    has_other_atoms[owners[~is_known & is_observed & residues.is_heavy[atoms]]] = True
    is_used = is_known & is_observed
    atoms, owners, codes = atoms[is_used], owners[is_used], _CODES[places[is_used]]
    firsts = np.unique(owners * len(POLYMER_ATOM_NAMES) + codes, return_index=True)[1]  # so also in order
    repeats = np.count_nonzero((codes == C3) & (residues.altlocs[atoms] == 0)) - np.count_nonzero(codes[firsts] == C3)
    atoms, owners, codes = atoms[firsts], owners[firsts], codes[firsts]
    kept = _in_polymer(residues, rows, atoms, owners, codes, is_declared)
    is_kept = np.isin(owners, kept)
    xyz, b_factors = residues.as_stored(atoms[is_kept])
    return Found(
        rows=rows[kept],
        atom_starts=np.searchsorted(owners[is_kept], np.append(kept, len(rows))).astype(np.int32),
        atom_names=codes[is_kept].astype(np.uint8),
        xyz=xyz,
        b_factors=b_factors,
        has_other_atoms=has_other_atoms[kept],
        repeats=max(int(repeats), 0),
    )


def sugar_carbons(atom_starts: np.ndarray, atom_names: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """`Chain.cb` of a nucleic acid: each nucleotide's C3′, or failing that its first atom, which is P if it has one."""
    chosen = atom_starts[:-1].copy()
    found = np.flatnonzero(atom_names == C3)
    chosen[np.searchsorted(atom_starts, found, side="right") - 1] = found
    return xyz[chosen]


def is_deoxy(found: Found, names: list[str]) -> bool:
    """Whether a chain is DNA: by its sugars or, in a trace that has none, by the `names` of its nucleotides."""
    if sugars := np.count_nonzero(found.atom_names == C1):
        return bool(2 * np.count_nonzero(found.atom_names == O2) < sugars)
    return 2 * sum(name.startswith("D") for name in names) > len(names)


def base_letter(name: str, parents: Mapping[str, str]) -> str:
    """A, C, G, T, U or I, for a modified nucleotide too; N if it is not known."""
    letter = _base_letter(name := name.partition(",")[0])
    return _base_letter(parents[name]) if letter == "N" and name in parents else letter


def nucleotide_name(letter: str, is_dna: bool) -> str:
    return f"D{letter}" if is_dna else letter


@cache
def _base_letter(name: str) -> str:
    if name.upper() in SIMULATION_BASES:
        return SIMULATION_BASES[name.upper()]
    known = gemmi.find_tabulated_residue(name.upper())
    letter = known.one_letter_code.upper() if known and known.is_nucleic_acid() else "N"
    return letter if letter in "ACGTUI" else "N"


def _in_polymer(
    residues: Residues, rows: np.ndarray, atoms: np.ndarray, owners: np.ndarray, codes: np.ndarray, is_declared: bool
) -> np.ndarray:
    """The indexes in `rows` of the nucleotides that make the chain."""
    letters = residues.letters[rows]
    is_candidate = np.zeros(len(rows), bool)
    is_candidate[owners[codes == C3]] = True
    is_candidate &= letters == ord(OTHER)
    is_candidate[owners[(letters[owners] == ord(NUCLEOTIDE)) & np.isin(codes, (P, C3, C1))]] = True
    if not is_declared:
        points = np.full((len(rows), 3), np.nan)
        points[owners[codes == C3]] = residues.xyz[atoms[codes == C3]]
        is_joined = np.linalg.norm(np.diff(points, axis=0), axis=1) < _NEIGHBOUR_C3
        is_candidate &= ~residues.is_hetero[rows] | np.append(is_joined, False) | np.append(False, is_joined)
    kept = np.flatnonzero(is_candidate)
    keys = residues.keys(rows[kept])
    return kept[np.diff(keys, prepend=keys[:1] - 1) != 0]  # the first of two that take turns at one place
