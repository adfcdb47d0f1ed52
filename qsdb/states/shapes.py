"""A QS cluster, or a state, as its best example has it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qsdb.scoring.graph import Graph
from qsdb.scoring.qs import score_pairs

NEAREST = 6  # states that each is scored against, which keeps the cost linear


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


def nearest(shape: Shape, others: Sequence[Shape], candidates: Sequence[int]) -> list[int]:
    """The few `candidates`, which index `others`, with the most nearly the same proteins; the earlier on a tie."""
    if len(candidates) <= NEAREST:
        return list(candidates)
    return sorted(candidates, key=lambda k: len(shape.copies.keys() ^ others[k].copies.keys()))[:NEAREST]


def scores(shape: Shape, others: Sequence[Shape]) -> list[tuple[float, float | None]]:
    """`qs_global` and `qs_best` against each. A monomer shares no contact, and has none to compare."""
    graphs = [other.graph for other in others if other.graph]
    if shape.graph is None or not graphs:
        return [(0.0, None)] * len(others)
    pairs = np.column_stack([np.arange(len(graphs)), np.full(len(graphs), len(graphs))])
    found = iter(score_pairs([*graphs, shape.graph], pairs).tolist())
    return [tuple(next(found)) if other.graph else (0.0, None) for other in others]
