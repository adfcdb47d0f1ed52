"""What the protein chains of an assembly bury of each other, by interface or by chain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from qsdb.interface.surface import Surface, buried_areas, chain_surface
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.operators import invert

BuriedAreas = list[tuple[Surface, np.ndarray]]  # each chain, and the area that its residues bury


class Environments:
    """A chain is left out of a result unless one of its residues buries over `min_buried` Å²."""

    def __init__(self, chains: Sequence[Chain], assembly: Assembly, min_buried: float) -> None:
        self.min_buried = min_buried
        self.finder = InterfaceFinder(chains)
        copies, edges = self.finder.assembly_edges(assembly)
        self.members = assembly.chains[copies].tolist()
        self.names = [assembly.copy_ids[k] for k in copies]
        self.edges = edges.tolist()
        self.surface = cache(lambda index: chain_surface(chains[index]))

    def by_interface(self, between: set[str] | None = None) -> Iterator[tuple[str | None, str | None, BuriedAreas]]:
        """Each distinct interface with the names of its two copies; or only those `between` two named copies."""
        seen = set()
        for a, b, index in self.edges:
            if index not in seen and between in (None, {self.names[a], self.names[b]}):
                seen.add(index)
                yield self.names[a], self.names[b], self._buried([(a, [(index, True)]), (b, [(index, False)])])

    def by_chain(self) -> BuriedAreas:
        """Each chain with all its partners; copies that have the same partners count once."""
        partners = defaultdict(list)
        for a, b, index in self.edges:
            partners[a].append((index, True))
            partners[b].append((index, False))
        return self._buried(list({tuple(sorted(own)): (copy, own) for copy, own in partners.items()}.values()))

    def _buried(self, copies: list[tuple[int, list[tuple[int, bool]]]]) -> BuriedAreas:
        found = []
        for copy, own in copies:
            surface = self.surface(self.members[copy])
            buried = buried_areas(surface, (self._partner(*each) for each in own))
            if (buried > self.min_buried).any():
                found.append((surface, buried))
        return found

    def _partner(self, index: int, is_first: bool) -> tuple[Surface, np.ndarray]:
        interface = self.finder.interfaces[index]
        if is_first:
            return self.surface(interface.chain_b), interface.operator
        return self.surface(interface.chain_a), invert(interface.operator)
