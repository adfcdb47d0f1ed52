"""A crystal's proteins as a periodic graph, with all that the assembly model needs to know of its atoms."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

STEPS = 24  # to a cell's edge, in which every translation of a space group is whole
SAME_SHAPE = 0.8  # share of the area that two assemblies of one composition bury in the same classes

# What is known of a link: Å² buried between its two proteins; Å² that the looser of them buries with a nucleic acid,
# and with a peptide, that binds both; atoms of ligands that touch both; metals that both coordinate; disulfides.
MEASURES = ("area", "nucleic_acid", "peptide", "ligand", "metal", "disulfide")


class Shape(NamedTuple):
    """An assembly, whichever of a crystal's equivalent copies make it."""

    counts: np.ndarray  # of each protein
    areas: np.ndarray  # Å² buried in each class of links

    def is_like(self, other: "Shape") -> bool:
        shared, either = np.minimum(self.areas, other.areas).sum(), np.maximum(self.areas, other.areas).sum()
        return bool(shared >= SAME_SHAPE * either and (self.counts == other.counts).all())

    def is_part_of(self, other: "Shape") -> bool:
        is_smaller = (self.counts <= other.counts).all() and self.counts.sum() < other.counts.sum()
        return bool(is_smaller and np.minimum(self.areas, other.areas).sum() >= SAME_SHAPE * self.areas.sum())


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
