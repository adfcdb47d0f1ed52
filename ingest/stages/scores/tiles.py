"""Squares of a cluster's QS matrix, by which a large cluster is shared among the workers."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from qsdb.ingest.batches import batched

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from qsdb.scoring.graph import Graph

_BLOCK = 256  # graphs along each side of a tile, or fewer if they are large
_BLOCK_CONTACTS = 1_500_000
_BLOCK_RESIDUES = 100_000


class Oligomer(NamedTuple):
    assembly_id: str
    entry_id: str
    sequence_ids: list[str]
    length: float  # of its chains, on average
    interfaces: int
    contacts: int


class Tile(NamedTuple):
    cluster_id: str
    assembly_ids: list[str]  # sorted
    pairs: np.ndarray  # (P, 2) indexes in those
    graphs: "Sequence[Graph]" = ()  # one for each, once a worker has loaded them


def cut_tiles(members: Sequence[Oligomer], is_missing: np.ndarray) -> Iterator[tuple[list[Oligomer], np.ndarray]]:
    """The members and pairs of tiles that hold each pair once of which the symmetric matrix `is_missing` is true."""
    for rows, columns in combinations_with_replacement(_blocks(members), 2):
        first, second = np.nonzero(is_missing[rows][:, columns])
        pairs = np.column_stack([rows[first], columns[second]])
        if rows is columns:
            pairs = pairs[first < second]
        if len(pairs):
            used = np.flatnonzero(np.bincount(pairs.ravel())).tolist()
            yield [members[k] for k in used], np.searchsorted(used, pairs)


def load_tiles(connection: "DuckDBPyConnection", tiles: list[Tile]) -> list[Tile]:
    from qsdb.store.loading import load_graphs

    graphs = load_graphs(connection, (each for tile in tiles for each in tile.assembly_ids))
    return [tile._replace(graphs=[graphs[each] for each in tile.assembly_ids]) for tile in tiles]


def score_tiles(tiles: list[Tile]) -> dict[str, Any]:
    """Rows of `qs_scores`."""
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


def _blocks(members: Sequence[Oligomer]) -> list[np.ndarray]:
    """Groups in which those with the same sequences stay together, so that few alignments are repeated."""
    seen: set[str] = set()

    def share(index: int) -> float:
        member = members[index]
        residues = member.length * len(set(member.sequence_ids) - seen)
        seen.update(member.sequence_ids)
        return max(1 / _BLOCK, member.contacts / _BLOCK_CONTACTS, residues / _BLOCK_RESIDUES)

    order = sorted(range(len(members)), key=lambda index: members[index].sequence_ids)
    return [np.array(block) for block in batched(order, share, 1)]
