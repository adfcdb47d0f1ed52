"""A sequence cluster's tree and matrix, laid out for SVG. The cells are one image, since there may be millions."""

import base64
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from qsdb.plots.dendrogram import dendrogram
from qsdb.plots.picture import encoded
from qsdb.store.trees import ClusterTree
from qsdb.web.cells import part_address

_TREE_WIDTH, _LEFT, _LABEL_WIDTH = 130, 146, 230
_MAX_SIDE, _MAX_CELL, _MIN_NUMBERED_CELL, _LINE = 520, 52, 34, 13
_LOW, _HIGH = np.array([247, 250, 253]), np.array([18, 82, 148])


class MatrixView(NamedTuple):
    cluster_id: str
    leaves: list[str]
    width: float
    left: float  # of the matrix, from which the rest of its parts are placed
    side: float
    tree: str  # a path
    cut: float
    ticks: list[tuple[float, float]]  # a score and its place
    image: str  # a data address
    boxes: list[tuple[float, float]]  # the start and size of each QS cluster
    numbers: list[tuple[float, float, float]]  # x, y and score, where there is room
    labels: list[tuple[float, str, str, str]]  # y, address, id and state


def matrix_view(cluster_id: str, tree: ClusterTree, states: Mapping[str, str], threshold: float) -> MatrixView:
    """`states` has the label of each leaf."""
    count = len(tree.leaves)
    cell = min(_MAX_SIDE / count, _MAX_CELL)
    lines, boxes = dendrogram(count, tree.merges, threshold)
    path = "".join("M" + "L".join(f"{_x(score):.1f} {(y + 0.5) * cell:.1f}" for score, y in line) for line in lines)
    image = Image.fromarray(np.rint(255 * tree.matrix).astype(np.uint8))
    image.putpalette(np.linspace(_LOW, _HIGH, 256).astype(np.uint8).tobytes())
    middles = ((np.arange(count) + 0.5) * cell).round(1).tolist()
    numbered = np.ndenumerate(tree.matrix) if cell >= _MIN_NUMBERED_CELL else ()
    named = range(count) if cell >= _LINE else [(a + b) // 2 for a, b in boxes.items() if (b - a) * cell >= _LINE]
    return MatrixView(
        cluster_id=cluster_id,
        leaves=tree.leaves,
        width=_LEFT + count * cell + _LABEL_WIDTH,
        left=_LEFT,
        side=count * cell,
        tree=path,
        cut=_x(threshold),
        ticks=[(score, _x(score)) for score in (0, 0.5, 1)],
        image="data:image/png;base64," + base64.b64encode(encoded(image)).decode(),
        boxes=[(start * cell, (stop - start) * cell) for start, stop in boxes.items()],
        numbers=[(middles[column], middles[row], score) for (row, column), score in numbered],
        labels=[
            (middles[k], part_address(tree.leaves[k]), tree.leaves[k], states.get(tree.leaves[k], "")) for k in named
        ],
    )


def _x(score: float) -> float:
    return 8 + score * _TREE_WIDTH
