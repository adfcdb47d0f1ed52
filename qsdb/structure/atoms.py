"""One model's residues and atoms as plain arrays, whatever they are residues of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import gemmi
import numpy as np

from qsdb.sequence.alphabet import encode
from qsdb.structure.residues import OTHER, packed, residue_letter
from qsdb.structure.source import Source

_FLAT_NAME_LENGTH = 7  # the most that gemmi.FlatStructure holds
_FAR = 900.0  # Å; programs write 999.999 or 9999.999 for a position that they do not know
_STRAY_RATIO = 10  # times further from the chain's middle than nine in ten of its atoms

_BY_RESIDUE = ("names", "letters", "types", "labels", "numbers", "insertion_codes", "is_hetero")
_BY_ATOM = ("atom_names", "altlocs", "xyz", "b_factors", "is_observed", "serials", "segments", "ter_counts")


@dataclass(frozen=True, eq=False)
class Residues:
    """R residues with A atoms, waters aside. Names are `residues.packed`."""

    starts: np.ndarray  # (R + 1,): residue r owns atoms starts[r]:starts[r + 1]
    names: np.ndarray  # (R,)
    letters: np.ndarray  # (R,) uint8: as `residue_letter` gives them
    types: np.ndarray  # (R,) uint8: index in `alphabet.LETTERS`, or UNKNOWN
    labels: np.ndarray  # (R,): place in the deposited sequence, from 1; 0 for none
    numbers: np.ndarray  # (R,): the author's
    insertion_codes: np.ndarray  # (R,) uint8
    is_hetero: np.ndarray  # (R,)
    atom_names: np.ndarray  # (A,)
    altlocs: np.ndarray  # (A,): 0 for none
    xyz: np.ndarray  # (A, 3)
    b_factors: np.ndarray  # (A,)
    is_observed: np.ndarray  # (A,)
    serials: np.ndarray  # (A,): rising in the file's order
    segments: np.ndarray  # (A,): a code for the segment id, or in mmCIF for the label chain id
    ter_counts: np.ndarray  # (A,): the TER records before the atom

    def keys(self, rows: np.ndarray) -> np.ndarray:
        """Number and insertion code in one integer."""
        return self.numbers[rows].astype(np.int64) * 256 + self.insertion_codes[rows]

    def atoms_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The atoms of some residues, and for each the index in `rows` of its residue."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        return np.arange(len(owners)) + (self.starts[rows] - (sizes.cumsum() - sizes))[owners], owners

    def in_file_order(self, rows: np.ndarray) -> "Residues":
        """Residues `rows` alone, in their first conformer. gemmi makes one of those that share a number and a name."""
        atoms, owners = self.atoms_of(rows)
        altlocs = self.altlocs[atoms]
        first_altlocs = np.full(len(rows), 127, altlocs.dtype)
        np.minimum.at(first_altlocs, owners[altlocs != 0], altlocs[altlocs != 0])
        kept = np.flatnonzero((altlocs == 0) | (altlocs == first_altlocs[owners]))
        kept = kept[np.argsort(self.serials[atoms[kept]], kind="stable")]
        atoms, owners = atoms[kept], rows[owners[kept]]
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        return Residues(
            starts=np.append(firsts, len(atoms)),
            **{name: getattr(self, name)[owners[firsts]] for name in _BY_RESIDUE},
            **{name: getattr(self, name)[atoms] for name in _BY_ATOM},
        )


def parent_letter(name: str, parents: Mapping[str, str]) -> str:
    """`residue_letter`, with the file's own word on the modified residues that gemmi does not know."""
    letter = residue_letter(name)
    return residue_letter(parents[name]) if letter in (OTHER, "X") and name in parents else letter


def read_residues(structure: gemmi.Structure, source: Source, parents: Mapping[str, str]) -> Residues:
    """The residues of a structure that holds one of the source's models. Its names that are too long are cut."""
    residues = [residue for chain in structure[0] for residue in chain]
    starts = np.array([0, *accumulate(map(len, residues))])
    first = starts[:-1]
    try:
        flat: Any = gemmi.FlatStructure(structure)
    except RuntimeError:
        _shorten_names(structure[0])
        flat = gemmi.FlatStructure(structure)
    names = flat.residue_names[first].view(np.int64).ravel()
    listed = names.view("S8").tolist()
    letter_of = {name: parent_letter(name.decode(errors="replace"), parents) for name in set(listed)}
    letters = "".join(map(letter_of.__getitem__, listed))
    atom_names, is_observed = flat.atom_names.view(np.int64).ravel(), flat.occ != 0
    # Some programs write 0 for every occupancy.
    if not is_observed.all() and not is_observed[atom_names == packed("CA")].any():
        is_observed[:] = True
    segments = ter_counts = np.zeros(len(atom_names), np.int8)
    if source.is_mmcif:
        segments = flat.subchains.view(np.int64).ravel()
    elif source.segments is not None and source.ter_counts is not None:
        segments, ter_counts = source.segments[flat.serials], source.ter_counts[flat.serials]
    return Residues(
        starts=starts,
        names=names,
        letters=np.frombuffer(letters.encode(), np.uint8),
        types=encode(letters),
        labels=np.array([residue.label_seq or 0 for residue in residues], np.int32),
        numbers=flat.resnums[first],
        insertion_codes=flat.icodes[first].view(np.uint8),
        is_hetero=flat.het_flags[first] == ord("H"),
        atom_names=atom_names,
        altlocs=np.ascontiguousarray(flat.altlocs),
        xyz=np.ascontiguousarray(flat.pos),
        b_factors=np.ascontiguousarray(flat.b_iso),
        is_observed=is_observed,
        serials=flat.serials,
        segments=segments,
        ter_counts=ter_counts,
    )


def without_strays(residues: Residues, chains: list[np.ndarray]) -> tuple[Residues, int]:
    """The same, with atoms that lie absurdly far from their chain not observed; and how many those are."""
    if max(residues.xyz.max(), -residues.xyz.min()) < _FAR:
        return residues, 0
    is_observed = residues.is_observed.copy()
    for rows in chains:
        atoms, _ = residues.atoms_of(rows)
        xyz = residues.xyz[atoms]
        is_unknown = (np.floor(np.abs(xyz)) == 9999).all(axis=1)
        is_observed[atoms[is_unknown]] = False
        if not is_unknown.all():
            distances = np.abs(xyz - np.median(xyz[~is_unknown], axis=0)).max(axis=1)
            is_observed[atoms[distances > _STRAY_RATIO * max(np.quantile(distances[~is_unknown], 0.9), 10)]] = False
    return replace(residues, is_observed=is_observed), int(np.count_nonzero(is_observed != residues.is_observed))


def _shorten_names(model: gemmi.Model) -> None:
    labels: dict[str, str] = {}
    for chain in model:
        chain.name = ""
        for residue in chain:
            residue.name = residue.name[:_FLAT_NAME_LENGTH]
            residue.subchain = labels.setdefault(residue.subchain, str(len(labels)))
            residue.entity_id = ""
            if residue_letter(residue.name) == OTHER:
                for atom in residue:
                    atom.name = atom.name[:_FLAT_NAME_LENGTH]
