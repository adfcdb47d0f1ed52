"""Where a sequence cluster's tree has its lines, and its matrix its boxes."""

from collections.abc import Sequence
from typing import NamedTuple


class Dendrogram(NamedTuple):
    lines: list[list[tuple[float, float]]]  # points of a score, and a place among the leaves
    boxes: dict[int, int]  # the start and stop of each QS cluster's leaves


def dendrogram(count: int, merges: Sequence[tuple[int, int, int, float]], threshold: float) -> Dendrogram:
    """In each merge, leaves [start, middle) join [middle, stop) at a score."""
    nodes, boxes, lines = {k: (1.0, float(k)) for k in range(count)}, {k: k + 1 for k in range(count)}, []
    for start, middle, stop, score in merges:
        upper, lower = nodes[start], nodes.pop(middle)
        lines.append([upper, (score, upper[1]), (score, lower[1]), lower])
        nodes[start] = score, (upper[1] + lower[1]) / 2
        if score >= threshold:
            boxes[start] = stop
            del boxes[middle]
    return Dendrogram(lines, boxes)
