"""The score stage: the QS-score of every pair of oligomers in a sequence cluster that has none yet."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.errors import QsdbError
from qsdb.ingest.job import Job
from qsdb.ingest.tiles import Tile, score_tiles
from qsdb.ingest.workers import batched

if TYPE_CHECKING:
    from qsdb.scoring.graph import Graph

NAME = "score"
VERSION = "1"

_PASS_CONTACTS = 30_000_000  # held in memory at once, unless one cluster has more
_PAIR_CONTACTS = 10  # what a pair weighs beside a contact
_WRITE_PAIRS = 500_000
_BLOCK = 256  # graphs along each side of a tile, or fewer if they are large
_BLOCK_CONTACTS = 1_500_000
_BLOCK_RESIDUES = 100_000


class Cluster(NamedTuple):
    cluster_id: str
    assembly_ids: list[str]  # of its oligomers, sorted
    pairs: int = 0
    known: int = 0
    contacts: int = 0


def reset(job: Job) -> None:
    job.connection.execute("delete from qs_scores; delete from cluster_spreads")


def run(job: Job) -> int:
    clusters = [Cluster(*row) for row in job.connection.sql(sql.text("stages/unscored_clusters")).fetchall()]
    total = sum(cluster.pairs - cluster.known for cluster in clusters)
    with job.progress("Scoring pairs", total) as advance:
        for part in batched(clusters, lambda c: c.contacts + _PAIR_CONTACTS * c.pairs, _PASS_CONTACTS):
            for frames in batched(_score(job, part), len, _WRITE_PAIRS):
                job.insert("qs_scores", rows := pl.concat(frames))
                advance(len(rows))
    return total


def stored_matrices(job: Job, clusters: Sequence[Cluster]) -> Iterator[np.ndarray]:
    """Each cluster's `qs_global` above the diagonal of a square matrix, NaN where there is none."""
    ids = [assembly_id for cluster in clusters for assembly_id in cluster.assembly_ids]
    with job.frame("numbered", pl.DataFrame({"assembly_id": ids}).with_row_index("number")):
        query = sql.text("stages/numbered_scores")
        found = job.connection.execute(query, {"clusters": [cluster.cluster_id for cluster in clusters]}).fetchnumpy()
    starts = np.cumsum([0, *(len(cluster.assembly_ids) for cluster in clusters)]).tolist()
    bounds = np.searchsorted(np.asarray(found["first"]), starts).tolist()
    for start, stop, low, high in zip(starts, starts[1:], bounds, bounds[1:], strict=False):
        matrix = np.full((stop - start, stop - start), np.nan)
        matrix[found["first"][low:high] - start, found["second"][low:high] - start] = found["qs_global"][low:high]
        yield matrix


def _score(job: Job, clusters: list[Cluster]) -> Iterator[pl.DataFrame]:
    from qsdb.store.loading import load_graphs

    ids = [assembly_id for cluster in clusters for assembly_id in cluster.assembly_ids]
    names = pl.Series(ids)
    cluster_ids = pl.Series([cluster.cluster_id for cluster in clusters for _ in cluster.assembly_ids])
    graphs = load_graphs(job.connection, ids)
    tiles = _tiles(clusters, [graphs[assembly_id] for assembly_id in ids], stored_matrices(job, clusters))
    for batch, scores in job.workers.map(score_tiles, batched(tiles, lambda tile: len(tile.graphs), _BLOCK)):
        pairs = np.concatenate([tile.numbers[tile.pairs] for tile in batch])
        if scores is None:
            raise QsdbError(f"a worker crashed on cluster {cluster_ids[int(pairs[0, 0])]}; it may need more memory")
        yield pl.DataFrame(
            {
                "cluster_id": cluster_ids.gather(pairs[:, 0]),
                "assembly_a": names.gather(pairs.min(axis=1)),
                "assembly_b": names.gather(pairs.max(axis=1)),
                "qs_global": scores[:, 0],
                "qs_best": scores[:, 1],
            }
        )


def _tiles(clusters: list[Cluster], graphs: "list[Graph]", matrices: Iterator[np.ndarray]) -> Iterator[Tile]:
    """The missing pairs in squares of each cluster's matrix, so that a large family is shared among the workers."""
    start = 0
    for cluster, matrix in zip(clusters, matrices, strict=True):
        own = graphs[start : start + len(cluster.assembly_ids)]
        is_missing = np.isnan(matrix) & np.isnan(matrix.T)
        for rows, columns in combinations_with_replacement(_blocks(own), 2):
            first, second = np.nonzero(is_missing[rows][:, columns])
            pairs = np.column_stack([rows[first], columns[second]])
            pairs = pairs[first < second] if rows is columns else pairs
            if len(pairs):
                used = np.flatnonzero(np.bincount(pairs.ravel()))
                yield Tile([own[k] for k in used.tolist()], np.searchsorted(used, pairs), used + start)
        start += len(own)


def _blocks(graphs: "list[Graph]") -> list[np.ndarray]:
    """Groups of graphs in which those with the same sequences stay together, so that few alignments are repeated."""
    sequences = [sorted({member.sequence for member in graph.members.values()}) for graph in graphs]
    seen: set[str] = set()

    def share(index: int) -> float:
        residues = sum(len(sequence) for sequence in sequences[index] if sequence not in seen)
        seen.update(sequences[index])
        contacts = sum(len(interface.distances) for interface in graphs[index].interfaces.values())
        return max(1 / _BLOCK, contacts / _BLOCK_CONTACTS, residues / _BLOCK_RESIDUES)

    return [np.array(block) for block in batched(sorted(range(len(graphs)), key=sequences.__getitem__), share, 1)]
