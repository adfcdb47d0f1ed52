"""One model's residues and atoms as plain arrays, whatever they are residues of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import gemmi
import numpy as np

from qsdb.sequence.alphabet import encode
from qsdb.structure.model import MAX_COORDINATE
from qsdb.structure.residues import ELEMENTS, OTHER, is_plain_amino_acid, packed, residue_letter
from qsdb.structure.source import Source

_FLAT_NAME_LENGTH = 7  # the most that gemmi.FlatStructure holds
_FAR = 900.0  # Å; programs write 999.999 or 9999.999 for a position that they do not know
_STRAY_RATIO = 10  # times further from the chain's middle than nine in ten of its atoms
_IS_HEAVY = np.array([not gemmi.Element(symbol).is_hydrogen for symbol in ELEMENTS])

_BY_RESIDUE = ("names", "letters", "types", "labels", "numbers", "insertion_codes", "is_hetero", "is_plain")
_BY_ATOM = (
    "atom_names",
    "elements",
    "is_heavy",
    "altlocs",
    "xyz",
    "b_factors",
    "is_observed",
    "serials",
    "segments",
    "ter_counts",
)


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
    is_plain: np.ndarray  # (R,): as `is_plain_amino_acid` says
    atom_names: np.ndarray  # (A,)
    elements: np.ndarray  # (A,) uint8: atomic numbers
    is_heavy: np.ndarray  # (A,)
    altlocs: np.ndarray  # (A,): 0 for none
    xyz: np.ndarray  # (A, 3)
    b_factors: np.ndarray  # (A,)
    is_observed: np.ndarray  # (A,)
    serials: np.ndarray  # (A,): rising in the file's order
    segments: np.ndarray  # (A,): a code for the segment id, or in mmCIF for the label chain id
    ter_counts: np.ndarray  # (A,): the TER records before the atom
    parents: Mapping[str, str]  # the file's own word on its modified residues, by name

    def keys(self, rows: np.ndarray) -> np.ndarray:
        """Number and insertion code in one integer."""
        return self.numbers[rows].astype(np.int64) * 256 + self.insertion_codes[rows]

    def atoms_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The atoms of some residues, and for each the index in `rows` of its residue."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        return np.arange(len(owners)) + (self.starts[rows] - (sizes.cumsum() - sizes))[owners], owners

    def as_stored(self, atoms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some atoms' coordinates and B-factors, rounded as a database keeps them."""
        b_factors = self.b_factors[atoms].astype(np.float64).round(2)
        return self.xyz[atoms].round(3), np.where(np.abs(b_factors) < MAX_COORDINATE, b_factors, 0).astype(np.float32)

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
            parents=self.parents,
            **{name: getattr(self, name)[owners[firsts]] for name in _BY_RESIDUE},
            **{name: getattr(self, name)[atoms] for name in _BY_ATOM},
        )


class Found(NamedTuple):
    """The R amino acids or nucleotides among some residues, with their parents' A atoms, as `Chain` holds them."""

    rows: np.ndarray  # (R,) in `Residues`
    atom_starts: np.ndarray
    atom_names: np.ndarray
    xyz: np.ndarray
    b_factors: np.ndarray
    has_other_atoms: np.ndarray  # (R,) bool: heavy atoms that the parent lacks
    repeats: int  # residues that come again under the same number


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
    odd_names = [name for name in letter_of if not is_plain_amino_acid(name.decode(errors="replace"))]
    atom_names, is_observed = flat.atom_names.view(np.int64).ravel(), flat.occ != 0
    # Some programs write 0 for every occupancy.
    if not is_observed.all() and not is_observed[atom_names == packed("CA")].any():
        is_observed[:] = True
    elements = _elements(flat.elements, atom_names)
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
        is_plain=(names[:, None] != np.array(odd_names, "S8").view(np.int64)).all(axis=1),
        atom_names=atom_names,
        elements=elements,
        is_heavy=_IS_HEAVY[elements],
        altlocs=np.ascontiguousarray(flat.altlocs),
        xyz=np.ascontiguousarray(flat.pos),
        b_factors=np.ascontiguousarray(flat.b_iso),
        is_observed=is_observed,
        serials=flat.serials,
        segments=segments,
        ter_counts=ter_counts,
        parents=parents,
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


def _elements(stated: np.ndarray, atom_names: np.ndarray) -> np.ndarray:
    """Where a file states none, an atom's element is taken from the first letter of its name."""
    elements = stated.copy()
    if not elements.all():
        for name in np.unique(atom_names[elements == 0]).view("S8").tolist():
            initial = name.decode(errors="replace").lstrip("0123456789")[:1]
            if initial and initial in "CNOSPH":
                elements[(elements == 0) & (atom_names.view("S8") == name)] = ELEMENTS.index(initial)
    return elements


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
