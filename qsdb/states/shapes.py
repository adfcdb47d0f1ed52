"""A QS cluster, or a state, as its best example has it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qsdb.scoring.graph import Graph
from qsdb.scoring.qs import score_pairs

NEAREST = 6  # states that each is scored against, which keeps the cost linear

_WINDOW = 100  # of the best attested, among which those are sought, beside any of the very same composition


class Fold(NamedTuple):
    """Where the R observed residues of a deposited chain lie."""

    protein: str
    sequence: str
    positions: np.ndarray  # (R,)
    cb: np.ndarray  # (R, 3)


@dataclass(frozen=True, eq=False)
class Shape:
    cluster_id: str
    copies: Counter[str]  # of each identified protein
    partners: frozenset[str]  # those of them that others replace elsewhere in the complex
    graph: Graph | None  # None for a monomer
    folds: Mapping[int, Fold]  # by chain index; of the chains that could swap a domain

    @property
    def is_filament(self) -> bool:
        return self.graph is not None and self.graph.is_helical


class Neighbours:
    """Some of a complex's shapes, by index, among which the nearest to another are found in bounded time."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        self._first: list[int] = []
        self._by_copies: dict[frozenset[tuple[str, int]], list[int]] = defaultdict(list)

    def add(self, index: int) -> None:
        """Add the best attested first."""
        self._by_copies[frozenset(self._shapes[index].copies.items())].append(index)
        if len(self._first) < _WINDOW:
            self._first.append(index)

    def nearest(self, shape: Shape, is_eligible: Callable[[Shape], bool] = lambda _: True) -> list[int]:
        """Those with the most nearly the same proteins; the better attested on a tie."""
        candidates = {*self._first, *self._by_copies[frozenset(shape.copies.items())][:NEAREST]}
        gaps = {k: len(shape.copies.keys() ^ self._shapes[k].copies.keys()) for k in sorted(candidates)}
        return sorted((k for k in gaps if is_eligible(self._shapes[k])), key=gaps.__getitem__)[:NEAREST]


def scores(shape: Shape, others: Sequence[Shape]) -> list[tuple[float, float | None]]:
    """`qs_global` and `qs_best` against each. A monomer shares no contact, and has none to compare."""
    graphs = [other.graph for other in others if other.graph]
    if shape.graph is None or not graphs:
        return [(0.0, None)] * len(others)
    pairs = np.column_stack([np.arange(len(graphs)), np.full(len(graphs), len(graphs))])
    found = iter(score_pairs([*graphs, shape.graph], pairs).tolist())
    return [tuple(next(found)) if other.graph else (0.0, None) for other in others]
