"""From residues to a chain of plain arrays."""

from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.sequence.align import align, check_length
from qsdb.sequence.alphabet import LETTERS, encode
from qsdb.structure.atoms import Residues
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, Chain, ChainKind, N, O
from qsdb.structure.residues import ATOM_CODES, ATOM_SPELLINGS, NUCLEOTIDE, OTHER, SYNONYM

_GLYCINE = LETTERS.index("G")
_OXT = ATOM_NAMES.index("OXT")
_NEIGHBOUR_CA = 4.5  # Å; Cα atoms of bonded residues are 3.8 Å apart
_MAX_COORDINATE = 1e6
_MAX_SLIPS = 2  # residues that a file may hold twice by mistake
_COPY_IDENTITY = 0.9  # of its residues, for a chain that shared an id to have that id's sequence


class Polymer(NamedTuple):
    """What a file's header says of a chain."""

    letters: str  # as `residue_letter` gives them; empty if it declares no sequence
    description: str


class Cut(NamedTuple):
    """Some residues, read as one chain."""

    chain: Chain | None  # None where they are no polymer
    fits: bool  # they follow the declared sequence, once
    repeats: int  # residues that come again under the same number
    is_unobserved: bool

    def check(self) -> None:
        """Refuse a chain that cannot be one."""
        if chain := self.chain:
            if self.repeats > max(len(chain.positions) / 2, _MAX_SLIPS):
                raise InputError(
                    f"several chains share the id {chain.auth_chain_id!r} and their numbers; give each its own id"
                )
            if len(chain.xyz) and not np.abs(chain.xyz).max() < _MAX_COORDINATE:
                raise InputError(f"chain {chain.auth_chain_id} has coordinates that are missing or out of range")
            check_length(len(chain.sequence))


def cut_chain(
    residues: Residues, rows: np.ndarray, ids: tuple[str, ...], polymer: Polymer, min_length: int, realign: bool = False
) -> Cut:
    """The chain of residues `rows`, with its id and its author's. `realign` finds their places in the sequence anew."""
    letters = residues.letters[rows]
    kept, atom_starts, atom_names, xyz, b_factors, repeats = _amino_acids(
        rows,
        residues.starts,
        residues.types[rows],
        letters == ord(OTHER),
        residues.is_hetero[rows] & (not polymer.letters),
        residues.keys(rows),
        residues.atom_names,
        residues.altlocs,
        residues.is_observed,
        residues.xyz,
        residues.b_factors,
    )
    is_nucleic = np.count_nonzero(letters == ord(NUCLEOTIDE)) > max(len(kept), not polymer.letters)
    is_unobserved = not len(kept) and not residues.is_observed[residues.atoms_of(rows)[0]].any()
    if not (len(kept) or is_nucleic or polymer.letters):
        return Cut(None, False, 0, is_unobserved and bool((letters != ord(OTHER)).any()))
    kind = "nucleic_acid" if is_nucleic else chain_kind(len(kept), atom_names, min_length)
    if is_nucleic:
        kept, atom_starts = kept[:0], atom_starts[:1]
        atom_names, xyz, b_factors = atom_names[:0], xyz[:0], b_factors[:0]
    sequence, positions, fits = "", np.empty(0, np.int32), bool(polymer.letters)
    if len(kept):
        observed = residues.letters[kept]
        positions = _aligned(observed, polymer.letters) if realign else residues.labels[kept] - 1
        sequence, positions, fits = _sequence(observed, positions, polymer.letters)
    chain = Chain(
        chain_id=ids[0],
        auth_chain_id=ids[1],
        kind=kind,
        sequence=sequence,
        description=polymer.description,
        positions=positions,
        auth_numbers=residues.numbers[kept],
        insertion_codes=residues.insertion_codes[kept],
        atom_starts=atom_starts,
        atom_names=atom_names,
        xyz=xyz,
        b_factors=b_factors,
        cb=beta_carbons(sequence, positions, atom_starts, atom_names, xyz),
    )
    return Cut(chain, fits and repeats <= _MAX_SLIPS, repeats, is_unobserved)


def _aligned(observed: np.ndarray, declared: str) -> np.ndarray:
    """Each residue's place in the declared sequence; -1 throughout if they are another protein's."""
    found = align(observed.tobytes().decode(), declared) if declared else None
    if found and found.identical >= _COPY_IDENTITY * len(observed):
        return found.mapping.copy()
    return np.full(len(observed), -1, np.int32)


def _sequence(observed: np.ndarray, positions: np.ndarray, declared: str) -> tuple[str, np.ndarray, bool]:
    """The declared sequence and the residues' places in it, if it fits them, else the observed one; and if it does."""
    letters = np.frombuffer(bytearray(declared, "ascii"), np.uint8)
    is_placed = positions[0] >= 0 and positions[-1] < len(letters) and (positions[1:] > positions[:-1]).all()
    fits = bool(is_placed and 2 * np.count_nonzero(letters[positions] == observed) > len(observed))
    if fits:
        letters[positions] = observed  # where they differ, the atoms are the residue's
    else:
        letters, positions = observed, np.arange(len(observed), dtype=np.int32)
    text = letters.tobytes().decode().replace(OTHER, "X").replace(NUCLEOTIDE, "X")
    is_mirrored = 2 * np.count_nonzero(letters >= ord("a")) > len(text) - text.count("G") - text.count("X")
    return text.lower() if is_mirrored else text.upper(), positions, fits


def chain_kind(residue_count: int, atom_names: np.ndarray, min_length: int) -> ChainKind:
    """The kind of a chain that is no nucleic acid."""
    if residue_count < max(min_length, 1):
        return "peptide" if residue_count else "other"
    # Atoms are in order, so a residue with a whole backbone starts N, CA, C.
    return "protein" if 2 * atom_names.tobytes().count(bytes((N, CA, C))) >= residue_count else "trace"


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
    xyz: np.ndarray,
    b_factors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """The residues among `rows` that are amino acids of a chain, with the first conformer of their parents' atoms.

    Atoms are put in the order of ATOM_NAMES, so that a file's own order changes nothing. `types`, `is_unnamed`,
    `may_be_ligand` and `numbers` go with `rows`.
    """
    slots = np.full((len(rows), 40), -1, np.int32)
    repeats, synonyms = 0, np.empty(slots.shape[1], np.int32)
    for k, row in enumerate(rows):
        spellings = ATOM_SPELLINGS[types[k]]
        synonyms[:] = -1
        for atom in range(starts[row], starts[row + 1]):
            column = 0
            while spellings[column] != names[atom] and spellings[column] != -1:
                column += 1
            if spellings[column] != -1 and is_observed[atom]:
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
                kept_b[total] = np.rint(b_factors[atom] * 100.0) / 100 if abs(b_factors[atom]) < _MAX_COORDINATE else 0
                for axis in range(3):
                    kept_xyz[total, axis] = np.rint(xyz[atom, axis] * 1000) / 1000
                total += 1
        kept[count] = row
        last = k
        count += 1
        atom_starts[count] = total
    atoms = (codes[:total], kept_xyz[:total], kept_b[:total])
    return kept[:count], atom_starts[: count + 1], *atoms, repeats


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
