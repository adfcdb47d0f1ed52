"""Parts of QS matrices, as workers are sent them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from qsdb.scoring.graph import Graph


class Tile(NamedTuple):
    graphs: "list[Graph]"
    pairs: np.ndarray  # (P, 2) indexes in `graphs`
    numbers: np.ndarray  # what the sender calls each graph


def score_tiles(tiles: list[Tile]) -> np.ndarray:
    """`score_pairs` for the pairs of all the tiles, end to end."""
    from qsdb.scoring.qs import score_pairs  # the sender has no need of the kernels

    starts = np.cumsum([0, *(len(tile.graphs) for tile in tiles)])
    pairs = np.concatenate([tile.pairs + start for tile, start in zip(tiles, starts, strict=False)])
    return score_pairs([graph for tile in tiles for graph in tile.graphs], pairs)
