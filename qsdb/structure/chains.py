"""From residues to a chain of plain arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.sequence.align import align, check_length
from qsdb.structure.amino_acids import beta_carbons, find_amino_acids
from qsdb.structure.atoms import Found, Residues
from qsdb.structure.model import CA, MAX_COORDINATE, C, Chain, ChainKind, Monomer, N
from qsdb.structure.monomers import read_monomers
from qsdb.structure.nucleotides import base_letter, find_nucleotides, is_deoxy, nucleotide_name, sugar_carbons
from qsdb.structure.residues import NUCLEOTIDE, OTHER, SIMULATION_BASES

_MAX_SLIPS = 2  # residues that a file may hold twice by mistake
_COPY_IDENTITY = 0.9  # of its residues, for a chain that shared an id to have that id's sequence


class Polymer(NamedTuple):
    """What a file's header says of a chain."""

    letters: str  # as `residue_letter` gives them; empty if it declares no sequence
    description: str
    monomers: Sequence[str] = ()  # their names, in a nucleic acid


class Cut(NamedTuple):
    """Some residues, read as one chain."""

    chain: Chain | None  # None where they are no polymer
    fits: bool  # they follow the declared sequence, once
    repeats: int  # residues that come again under the same number
    is_unobserved: bool
    ligands: list[Monomer]  # the residues that are no part of it

    def check(self) -> None:
        """Refuse a chain that cannot be one."""
        if chain := self.chain:
            if self.repeats > max(len(chain.positions) / 2, _MAX_SLIPS):
                raise InputError(
                    f"several chains share the id {chain.auth_chain_id!r} and their numbers; give each its own id"
                )
            if len(chain.xyz) and not np.abs(chain.xyz).max() < MAX_COORDINATE:
                raise InputError(f"chain {chain.auth_chain_id} has coordinates that are missing or out of range")
            check_length(len(chain.sequence or chain.nucleotides))


class _Named(NamedTuple):
    """What the residues found are, and where they stand in their chain's sequence."""

    sequence: str
    positions: np.ndarray
    fits: bool  # it is the declared one
    is_modified: np.ndarray
    is_dna: bool = False


def cut_chain(
    residues: Residues, rows: np.ndarray, ids: tuple[str, ...], polymer: Polymer, min_length: int, realign: bool = False
) -> Cut:
    """The chain of residues `rows`, with its id and its author's. `realign` finds their places in the sequence anew."""
    letters = residues.letters[rows]
    found = find_amino_acids(residues, rows, is_declared=bool(polymer.letters))
    is_nucleic = np.count_nonzero(letters == ord(NUCLEOTIDE)) > max(len(found.rows), not polymer.letters)
    if is_nucleic:
        found = find_nucleotides(residues, rows, is_declared=bool(polymer.letters))
    if not len(found.rows):
        return _without_residues(residues, rows, ids, polymer)
    names = _nucleic_names if is_nucleic else _protein_names
    named = names(residues, found, polymer, realign)
    modified, loose = _other_residues(residues, rows, found, named, is_labelled=named.fits and not realign)
    if is_nucleic:
        cb = sugar_carbons(found.atom_starts, found.atom_names, found.xyz)
    else:
        cb = beta_carbons(named.sequence, named.positions, found.atom_starts, found.atom_names, found.xyz)
    chain = Chain(
        chain_id=ids[0],
        auth_chain_id=ids[1],
        kind="nucleic_acid" if is_nucleic else chain_kind(len(found.rows), found.atom_names, min_length),
        sequence="" if is_nucleic else named.sequence,
        description=polymer.description,
        positions=named.positions,
        auth_numbers=residues.numbers[found.rows],
        insertion_codes=residues.insertion_codes[found.rows],
        atom_starts=found.atom_starts,
        atom_names=found.atom_names,
        xyz=found.xyz,
        b_factors=found.b_factors,
        cb=cb,
        nucleotides=named.sequence if is_nucleic else "",
        is_dna=named.is_dna,
        modified=tuple(modified),
    )
    return Cut(chain, named.fits and found.repeats <= _MAX_SLIPS, found.repeats, False, loose)


def _without_residues(residues: Residues, rows: np.ndarray, ids: tuple[str, ...], polymer: Polymer) -> Cut:
    """With no amino acid and no nucleotide, they are a polymer of another kind if declared, and else ligands."""
    monomers = read_monomers(residues, rows)
    is_unobserved = not residues.is_observed[residues.atoms_of(rows)[0]].any()
    if not polymer.letters:
        return Cut(None, False, 0, is_unobserved and bool((residues.letters[rows] != ord(OTHER)).any()), monomers)
    chain = Chain(
        chain_id=ids[0],
        auth_chain_id=ids[1],
        kind="other",
        sequence="",
        description=polymer.description,
        positions=np.empty(0, np.int32),
        auth_numbers=np.empty(0, np.int32),
        insertion_codes=np.empty(0, np.uint8),
        atom_starts=np.zeros(1, np.int32),
        atom_names=np.empty(0, np.uint8),
        xyz=np.empty((0, 3)),
        b_factors=np.empty(0, np.float32),
        cb=np.empty((0, 3)),
        modified=tuple(each._replace(position=position) for position, each in enumerate(monomers)),
    )
    return Cut(chain, True, 0, is_unobserved, [])


def _protein_names(residues: Residues, found: Found, polymer: Polymer, realign: bool) -> _Named:
    observed = residues.letters[found.rows]
    positions = _aligned(observed, polymer.letters) if realign else residues.labels[found.rows] - 1
    letters, positions, fits = _placed(observed, positions, polymer.letters)
    text = letters.tobytes().decode().replace(OTHER, "X").replace(NUCLEOTIDE, "X")
    is_modified = found.has_other_atoms | ~residues.is_plain[found.rows]
    if text.isupper():
        return _Named(text, positions, fits, is_modified)
    is_mirrored = 2 * np.count_nonzero(letters >= ord("a")) > len(text) - text.count("G") - text.count("X")
    is_modified |= ((observed >= ord("a")) != is_mirrored) & (observed != ord("G")) & (observed != ord("X"))
    return _Named(text.lower() if is_mirrored else text.upper(), positions, fits, is_modified)


def _nucleic_names(residues: Residues, found: Found, polymer: Polymer, realign: bool) -> _Named:
    names = [name.decode(errors="replace") for name in residues.names[found.rows].view("S8").tolist()]
    bases = {name: base_letter(name, residues.parents) for name in {*names, *polymer.monomers}}
    observed = np.frombuffer("".join(map(bases.__getitem__, names)).encode(), np.uint8)
    declared = "".join(map(bases.__getitem__, polymer.monomers))
    positions = _aligned(observed, declared) if realign else residues.labels[found.rows] - 1
    letters, positions, fits = _placed(observed, positions, declared)
    is_dna = is_deoxy(found, names)
    plain = {name for name, base in bases.items() if name in SIMULATION_BASES or name == nucleotide_name(base, is_dna)}
    is_modified = found.has_other_atoms | np.array([name not in plain for name in names])
    return _Named(letters.tobytes().decode(), positions, fits, is_modified, is_dna)


def _other_residues(
    residues: Residues, rows: np.ndarray, found: Found, named: _Named, *, is_labelled: bool
) -> tuple[list[Monomer], list[Monomer]]:
    """`Chain.modified`, caps and the like among them; and the residues that have no place in the sequence."""
    modified = []
    if named.is_modified.any():
        modified = read_monomers(residues, found.rows[named.is_modified], named.positions[named.is_modified].tolist())
    if len(found.rows) == len(rows):
        return modified, []
    rest = np.setdiff1d(rows, found.rows, assume_unique=True)
    is_alternative = np.isin(residues.keys(rest), residues.keys(found.rows)) & (residues.letters[rest] != ord(OTHER))
    rest = rest[~is_alternative]
    places = residues.labels[rest] - 1 if is_labelled else np.full(len(rest), -1)
    taken, loose = set(named.positions.tolist()), []
    for monomer in read_monomers(residues, rest, places.tolist()):
        if not 0 <= monomer.position < len(named.sequence):
            loose.append(monomer._replace(position=-1))
        elif monomer.position not in taken:
            taken.add(monomer.position)
            modified.append(monomer)
    return sorted(modified, key=lambda each: each.position), loose


def _aligned(observed: np.ndarray, declared: str) -> np.ndarray:
    """Each residue's place in the declared sequence; -1 throughout if they are another protein's."""
    found = align(observed.tobytes().decode(), declared) if declared else None
    if found and found.identical >= _COPY_IDENTITY * len(observed):
        return found.mapping.copy()
    return np.full(len(observed), -1, np.int32)


def _placed(observed: np.ndarray, positions: np.ndarray, declared: str) -> tuple[np.ndarray, np.ndarray, bool]:
    """The declared letters and the residues' places in them, if they fit, else the observed ones; and if they do."""
    letters = np.frombuffer(bytearray(declared, "ascii"), np.uint8)
    is_placed = positions[0] >= 0 and positions[-1] < len(letters) and (positions[1:] > positions[:-1]).all()
    if not (is_placed and 2 * np.count_nonzero(letters[positions] == observed) > len(observed)):
        return observed, np.arange(len(observed), dtype=np.int32), False
    letters[positions] = observed  # where they differ, the atoms are the residue's
    return letters, positions, True


def chain_kind(residue_count: int, atom_names: np.ndarray, min_length: int) -> ChainKind:
    """The kind of a chain that is no nucleic acid."""
    if residue_count < max(min_length, 1):
        return "peptide" if residue_count else "other"
    # Atoms are in order, so a residue with a whole backbone starts N, CA, C.
    return "protein" if 2 * atom_names.tobytes().count(bytes((N, CA, C))) >= residue_count else "trace"
