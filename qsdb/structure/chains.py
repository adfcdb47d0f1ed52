"""From gemmi's hierarchy to chains of plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.sequence.align import check_length
from qsdb.sequence.alphabet import LETTERS, encode
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, Chain, ChainKind, N, O
from qsdb.structure.residues import ATOM_CODES, ATOM_SPELLINGS, NUCLEOTIDE, OTHER, SYNONYM, residue_letter

_GLYCINE = LETTERS.index("G")
_OXT = ATOM_NAMES.index("OXT")
_NEIGHBOUR_CA = 4.5  # Å; Cα atoms of bonded residues are 3.8 Å apart
_MAX_COORDINATE = 1e6


@dataclass(frozen=True)
class Polymer:
    """What a file's header says of a chain."""

    monomers: list[str]
    description: str


class Residues:
    """The residues of a structure's one model, waters aside, from which chains are cut."""

    def __init__(self, structure: gemmi.Structure, parents: Mapping[str, str]) -> None:
        residues = [residue for chain in structure[0] for residue in chain]
        self.parents = parents
        self.labels = np.array([residue.label_seq or 0 for residue in residues], np.int32)
        self.starts = np.cumsum([0, *map(len, residues)])
        flat: Any = gemmi.FlatStructure(structure)
        first = self.starts[:-1]
        self.atom_names = flat.atom_names.view(np.int64).ravel()
        self.xyz, self.b_factors = np.ascontiguousarray(flat.pos), np.ascontiguousarray(flat.b_iso)
        self.has_altloc = flat.altlocs != 0
        self.numbers, self.insertion_codes = flat.resnums[first], flat.icodes[first].view(np.uint8)
        self.is_hetero = flat.het_flags[first] == ord("H")
        names, which = np.unique(flat.residue_names[first].view(np.int64).ravel(), return_inverse=True)
        letters = "".join(self.letter(name.decode(errors="replace")) for name in names.view("S8").tolist())
        self.letters = np.frombuffer(letters.encode(), np.uint8)[which]
        self.types, self.is_unnamed = encode(letters)[which], self.letters == ord(OTHER)
        self.keys = self.numbers.astype(np.int64) * 256 + self.insertion_codes

    def letter(self, name: str) -> str:
        letter = residue_letter(name)
        return residue_letter(self.parents[name]) if letter in (OTHER, "X") and name in self.parents else letter

    def chain(
        self, rows: np.ndarray, chain_id: str, auth_chain_id: str, polymer: Polymer, min_length: int
    ) -> Chain | None:
        """The chain made of residues `rows`, or None where they are no polymer."""
        kept, atom_starts, atom_names, xyz, b_factors, repeats = _amino_acids(
            rows,
            self.starts,
            self.types,
            self.is_unnamed,
            self.is_hetero[rows] & (not polymer.monomers),
            self.keys,
            self.atom_names,
            self.has_altloc,
            self.xyz,
            self.b_factors,
        )
        if repeats > len(kept) / 2:
            raise InputError(f"several chains share the id {auth_chain_id!r} and their numbers; give each its own id")
        if len(xyz) and not np.abs(xyz).max() < _MAX_COORDINATE:
            raise InputError(f"chain {auth_chain_id} has coordinates that are missing or out of range")
        is_nucleic = np.count_nonzero(self.letters[rows] == ord(NUCLEOTIDE)) > max(len(kept), not polymer.monomers)
        if not (len(kept) or is_nucleic or polymer.monomers):
            return None
        kind = "nucleic_acid" if is_nucleic else chain_kind(len(kept), atom_names, min_length)
        if is_nucleic:
            kept, atom_starts, atom_names, xyz, b_factors = (
                kept[:0],
                atom_starts[:1],
                atom_names[:0],
                xyz[:0],
                b_factors[:0],
            )
        sequence, positions = self._sequence(kept, polymer) if len(kept) else ("", np.empty(0, np.int32))
        return Chain(
            chain_id=chain_id,
            auth_chain_id=auth_chain_id,
            kind=kind,
            sequence=sequence,
            description=polymer.description,
            positions=positions,
            auth_numbers=self.numbers[kept],
            insertion_codes=self.insertion_codes[kept],
            atom_starts=atom_starts,
            atom_names=atom_names,
            xyz=xyz,
            b_factors=b_factors,
            cb=beta_carbons(sequence, positions, atom_starts, atom_names, xyz),
        )

    def _sequence(self, kept: np.ndarray, polymer: Polymer) -> tuple[str, np.ndarray]:
        """The deposited sequence and the residues' places in it; the observed one if the header does not fit them."""
        observed, positions = self.letters[kept], self.labels[kept] - 1
        table = {name: self.letter(name.partition(",")[0]) for name in set(polymer.monomers)}
        letters = np.frombuffer(bytearray("".join(map(table.__getitem__, polymer.monomers)), "ascii"), np.uint8)
        is_placed = positions[0] >= 0 and positions[-1] < len(letters) and (positions[1:] > positions[:-1]).all()
        if is_placed and 2 * np.count_nonzero(letters[positions] == observed) > len(kept):
            letters[positions] = observed  # where they differ, the atoms are the residue's
        else:
            letters, positions = observed, np.arange(len(kept), dtype=np.int32)
        check_length(len(letters))
        text = letters.tobytes().decode().replace(OTHER, "X").replace(NUCLEOTIDE, "X")
        d_count = np.count_nonzero(letters >= ord("a"))
        return text.lower() if 2 * d_count > len(text) - text.count("G") - text.count("X") else text.upper(), positions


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
    has_altloc: np.ndarray,
    xyz: np.ndarray,
    b_factors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """The residues among `rows` that are amino acids of a chain, with the first conformer of their parents' atoms.

    Atoms are put in the order of ATOM_NAMES, so that a file's own order changes nothing.
    """
    slots = np.full((len(rows), 40), -1, np.int32)
    repeats, synonyms = 0, np.empty(slots.shape[1], np.int32)
    for k, row in enumerate(rows):
        spellings = ATOM_SPELLINGS[types[row]]
        synonyms[:] = -1
        for atom in range(starts[row], starts[row + 1]):
            column = 0
            while spellings[column] != names[atom] and spellings[column] != -1:
                column += 1
            if spellings[column] != -1:
                code = ATOM_CODES[types[row], column]
                if code >= SYNONYM:
                    if synonyms[code - SYNONYM] < 0:
                        synonyms[code - SYNONYM] = atom
                elif slots[k, code] < 0:
                    slots[k, code] = atom
                elif code == CA and not has_altloc[atom]:
                    repeats += 1
        if slots[k, O] >= 0:  # then O2 is a modifying group's, and no C-terminal oxygen
            synonyms[_OXT] = -1
        for code in range(len(synonyms)):
            if slots[k, code] < 0:
                slots[k, code] = synonyms[code]
        if is_unnamed[row] and min(slots[k, N], slots[k, C]) < 0:
            slots[k, CA] = -1

    def is_bonded(k: int, other: int) -> bool:
        if not 0 <= other < len(rows) or slots[other, CA] < 0:
            return False
        a, b = xyz[slots[k, CA]], xyz[slots[other, CA]]
        return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2 < _NEIGHBOUR_CA**2

    kept, atom_starts = np.empty(len(rows), np.int64), np.zeros(len(rows) + 1, np.int32)
    size = min(15 * len(rows), len(xyz))
    codes, kept_xyz, kept_b = np.empty(size, np.uint8), np.empty((size, 3)), np.empty(size, np.float32)
    count = total = 0
    for k, row in enumerate(rows):
        if slots[k, CA] < 0 or (count and numbers[kept[count - 1]] == numbers[row]):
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
