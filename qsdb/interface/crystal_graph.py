"""A crystal's proteins as a periodic graph, with all that the assembly model needs to know of its atoms."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

STEPS = 24  # to a cell's edge, in which every translation of a space group is whole
SAME_SHAPE = 0.8  # share of the area that two assemblies of one composition bury in the same classes

# What is known of a link: Å² buried between its two proteins; Å² that the looser of them buries with a nucleic acid,
# and with a peptide, that binds both; atoms of ligands that touch both; metals that both coordinate; disulfides; and
# the most atoms that one of them touches of a ligand in the other's pocket.
_HOLDS = ("area", "nucleic_acid", "peptide", "ligand", "metal", "disulfide", "glue")
# Then come features of its interface that add up over a joint: counts, and means times the area.
SUMMED = ("hydrogen_bonds", "core_residues", "residue_propensity")
AVERAGED = ("apolar_excess", "b_excess")
MEASURES = (*_HOLDS, *SUMMED, *AVERAGED)

# The Å² that a measure is taken for. They only order the search and a candidate's joints; the model weighs them itself.
_STRENGTHS = {"area": 1.0, "nucleic_acid": 0.5, "peptide": 0.5, "ligand": 20.0, "metal": 200.0, "disulfide": 400.0}


class Shape(NamedTuple):
    """An assembly, whichever of a crystal's equivalent copies make it; or K of them, along a first axis."""

    counts: np.ndarray  # of each protein
    areas: np.ndarray  # Å² buried in each class of links

    def is_like(self, other: "Shape") -> np.ndarray:
        either = np.maximum(self.areas, other.areas).sum(axis=-1)
        return (self.counts == other.counts).all(axis=-1) & (self._shared(other) >= SAME_SHAPE * either)

    def is_part_of(self, other: "Shape") -> np.ndarray:
        is_smaller = (self.counts <= other.counts).all(axis=-1) & (self.counts < other.counts).any(axis=-1)
        return is_smaller & (self._shared(other) >= SAME_SHAPE * self.areas.sum(axis=-1))

    def _shared(self, other: "Shape") -> np.ndarray:
        return np.minimum(self.areas, other.areas).sum(axis=-1)


@dataclass(frozen=True, eq=False)
class CrystalGraph:
    """N protein copies make the asymmetric unit. Each of E edges leads from one to a mate, and is listed both ways.

    An edge is one of L links. The first links are the survey's interfaces, in their order; the rest join proteins that
    do not touch, but bind one nucleic acid or peptide.
    """

    space_group: str
    chains: np.ndarray  # (N,): index in Structure.chains
    proteins: np.ndarray  # (N,): numbered from 0
    lengths: np.ndarray  # (N,): observed residues
    edges: np.ndarray  # (E, 3), sorted: the copy that stays, the copy that moves, the link
    symmetries: np.ndarray  # (E, 3, 4) integers: how it moves, in fractional coordinates, with translations in STEPS
    classes: np.ndarray  # (L,): numbered from 0, and shared by links that make the same contacts
    measures: np.ndarray  # (L, len(MEASURES))

    @cached_property
    def edge_classes(self) -> np.ndarray:
        return self.classes[self.edges[:, 2]]

    @cached_property
    def edge_measures(self) -> np.ndarray:
        return self.measures[self.edges[:, 2]].astype(float)

    @cached_property
    def edge_strengths(self) -> np.ndarray:
        return self.edge_measures @ [_STRENGTHS.get(name, 0.0) for name in MEASURES]

    @cached_property
    def unit_counts(self) -> np.ndarray:
        """The copies of each protein in the asymmetric unit."""
        return np.bincount(self.proteins)

    @cached_property
    def class_count(self) -> int:
        return int(self.classes.max(initial=-1)) + 1

    def copies_of(self, chains: np.ndarray) -> np.ndarray:
        """The first copy of each of some protein chains."""
        deposited, firsts = np.unique(self.chains, return_index=True)
        return firsts[deposited.searchsorted(chains)]

    def shape(self, chains: np.ndarray, interfaces: np.ndarray) -> Shape:
        """That of an assembly, from the chain of each of its protein copies and the interface of each of its edges."""
        counts = np.bincount(self.proteins[self.copies_of(chains)], minlength=len(self.unit_counts))
        return Shape(counts, np.bincount(self.classes[interfaces], self.measures[interfaces, 0], self.class_count))


@dataclass(frozen=True, eq=False)
class Record:
    """A deposited assembly with a protein in it."""

    assembly_id: str
    is_author: bool
    is_software: bool
    is_unmoved: bool  # its chains are where they were deposited
    is_connected: bool  # its proteins all touch
    is_held: bool  # it has other polymers that may hold them together
    chains: np.ndarray  # of each protein copy: index in Structure.chains
    edges: np.ndarray  # (E, 3): two of those copies, by any numbers, and their interface


@dataclass(frozen=True, eq=False)
class StoredCrystal:
    """All that a database knows of a crystal's assemblies."""

    entry_id: str
    graph: CrystalGraph
    log_odds: np.ndarray  # (I,): of each interface between proteins
    recurrence: np.ndarray  # (I, 4): the counts of `joints.RECURRENCE`
    records: list[Record]
