"""Squares of a cluster's QS matrix, by which a large cluster is shared among the workers."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qsdb.ingest.batches import batched

if TYPE_CHECKING:
    from qsdb.scoring.graph import Graph

_BLOCK = 256  # graphs along each side of a tile, or fewer if they are large
_BLOCK_CONTACTS = 1_500_000
_BLOCK_RESIDUES = 100_000


class Tile(NamedTuple):
    cluster_id: str
    assembly_ids: list[str]  # sorted
    graphs: "list[Graph]"  # one for each
    pairs: np.ndarray  # (P, 2) indexes in both


def cut_tiles(
    cluster_id: str, assembly_ids: Sequence[str], graphs: "Sequence[Graph]", is_missing: np.ndarray
) -> Iterator[Tile]:
    """Tiles that hold each pair once of which the symmetric matrix `is_missing` is true."""
    for rows, columns in combinations_with_replacement(_blocks(graphs), 2):
        first, second = np.nonzero(is_missing[rows][:, columns])
        pairs = np.column_stack([rows[first], columns[second]])
        if rows is columns:
            pairs = pairs[first < second]
        if len(pairs):
            used = np.flatnonzero(np.bincount(pairs.ravel())).tolist()
            yield Tile(
                cluster_id, [assembly_ids[k] for k in used], [graphs[k] for k in used], np.searchsorted(used, pairs)
            )


def score_tiles(tiles: list[Tile]) -> dict[str, Any]:
    """Rows of `qs_scores`."""
    import polars as pl

    from qsdb.scoring.qs import score_pairs  # the sender has no need of the kernels

    starts = np.cumsum([0, *(len(tile.graphs) for tile in tiles)])
    pairs = np.concatenate([tile.pairs + start for tile, start in zip(tiles, starts, strict=False)])
    scores = score_pairs([graph for tile in tiles for graph in tile.graphs], pairs)
    clusters = pl.Series([tile.cluster_id for tile in tiles for _ in tile.graphs])
    names = pl.Series([name for tile in tiles for name in tile.assembly_ids])
    columns = {
        "cluster_id": clusters.gather(pairs[:, 0]),
        "assembly_a": names.gather(pairs.min(axis=1)),
        "assembly_b": names.gather(pairs.max(axis=1)),
        "qs_global": scores[:, 0],
        "qs_best": scores[:, 1],
    }
    return {"qs_scores": pl.DataFrame(columns)}


def contact_count(graph: "Graph") -> int:
    return sum(len(interface.distances) for interface in graph.interfaces.values())


def _blocks(graphs: "Sequence[Graph]") -> list[np.ndarray]:
    """Groups of graphs in which those with the same sequences stay together, so that few alignments are repeated."""
    sequences = [sorted({member.sequence for member in graph.members.values()}) for graph in graphs]
    seen: set[str] = set()

    def share(index: int) -> float:
        residues = sum(len(sequence) for sequence in sequences[index] if sequence not in seen)
        seen.update(sequences[index])
        return max(1 / _BLOCK, contact_count(graphs[index]) / _BLOCK_CONTACTS, residues / _BLOCK_RESIDUES)

    return [np.array(block) for block in batched(sorted(range(len(graphs)), key=sequences.__getitem__), share, 1)]
