"""How the states of a complex differ."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from qsdb.scoring import DEFAULT_THRESHOLD
from qsdb.states.shapes import Neighbours, Shape, scores
from qsdb.states.swapping import is_swapped

Kind = Literal["part of", "another geometry", "other partners", "domain-swapped"]


class Relation(NamedTuple):
    first: int  # the part, or the swapped one
    second: int
    kind: Kind
    qs_global: float
    qs_best: float | None


def relate(states: Sequence[Shape]) -> Iterator[Relation]:
    """Each state against its nearest few among those before it. Give the best attested first."""
    earlier = Neighbours(states)
    for index, shape in enumerate(states):
        others = earlier.nearest(shape)
        earlier.add(index)
        for other, (qs_global, qs_best) in zip(others, scores(shape, [states[k] for k in others]), strict=True):
            yield Relation(*_relation(states, index, other, qs_best), qs_global, qs_best)


def _relation(states: Sequence[Shape], one: int, other: int, qs_best: float | None) -> tuple[int, int, Kind]:
    orders = (one, other), (other, one)
    for a, b in orders:
        if is_swapped(states[a], states[b]):
            return a, b, "domain-swapped"
    if states[one].partners != states[other].partners:
        return one, other, "other partners"
    for a, b in orders:
        if _is_smaller(states[a], states[b]) and (qs_best is None or qs_best >= DEFAULT_THRESHOLD):
            return a, b, "part of"
    return one, other, "another geometry"


def _is_smaller(part: Shape, whole: Shape) -> bool:
    if part.is_filament or whole.is_filament:
        return not part.is_filament
    shared = part.copies.keys() & whole.copies.keys()
    spare = [whole.copies[protein] - part.copies[protein] for protein in shared]
    return min(spare, default=0) >= 0 and sum(spare) > 0
