"""Train/test splits in which no homologous chain crosses sides."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from qsdb.sequence.mmseqs import run_mmseqs, write_numbered_fasta

E_VALUE = 1e-3
AMPLE_OVERLAP = 50  # residues; an alignment that is shorter must cover half of the shorter sequence
MAX_HITS = 1000  # of each sequence, in the search of all against all

_FLAGS = "-s 7.5 -a --mask 0 --comp-bias-corr 0 --dbtype 1 --format-output query,target,nident,mismatch,qlen,tlen"
# Unrelated proteins share a histidine tag and the linker up to its cleavage site.
_TAG = re.compile(r"^.{0,15}?H{5,}(?:.{0,25}?(?:LVPRGS|ENLYFQ|LEVLFQGP|IEGR|DDDDK))?|H{5,}(?=.{0,10}$)")


def split_entries(
    entries: Sequence[Sequence[str]], *, test_share: float, identity: float, seed: int = 0, threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, given as its sequences: its group of entries joined by homologues, and whether it is for testing.

    Groups are taken in a seeded order for as long as they fit in the test share.
    """
    sequences = sorted({sequence for entry in entries for sequence in entry})
    nodes, first = {sequence: index for index, sequence in enumerate(sequences)}, len(sequences)
    owned = [(nodes[sequence], first + index) for index, entry in enumerate(entries) for sequence in entry]
    everything = np.arange(first)
    links = np.vstack([_pairs(owned), _homologues(sequences, everything, everything, identity, MAX_HITS, threads)])
    groups = _components(links, first + len(entries))
    is_test = _deal(np.bincount(groups[first:]), round(test_share * len(entries)), seed)[groups]
    # In a large family, a sequence's near relatives can crowd its distant ones out of its hits. So the test side is
    # searched against the other with no such limit, and a group that reaches across is given up.
    suspects = np.flatnonzero(~is_test[:first]) if first > MAX_HITS else everything[:0]
    while len(suspects):
        crossing = _homologues(sequences, np.flatnonzero(is_test[:first]), suspects, identity, len(suspects), threads)
        links = np.vstack([links, crossing])
        groups = _components(links, len(groups))
        is_lost = is_test & np.isin(groups, groups[~is_test])
        is_test, suspects = is_test & ~is_lost, np.flatnonzero(is_lost[:first])
    return groups[first:], is_test[first:]


def _homologues(
    sequences: list[str], queries: np.ndarray, targets: np.ndarray, identity: float, max_hits: int, threads: int
) -> np.ndarray:
    """(P, 2) indexes in `sequences`. Gaps do not count against identity, so most tools would give a lower one."""
    if not len(queries):
        return _pairs([])
    with tempfile.TemporaryDirectory(prefix="qsdb-") as name:
        folder = Path(name)
        for file, chosen in (("queries.fasta", queries), ("targets.fasta", targets)):
            write_numbered_fasta(folder / file, (_TAG.sub(lambda tag: "X" * len(tag[0]), sequences[k]) for k in chosen))
        options = ("-e", E_VALUE, "--max-seqs", max_hits, "--threads", threads, *_FLAGS.split())
        run_mmseqs("easy-search", "queries.fasta", "targets.fasta", "hits", "tmp", *options, cwd=folder)
        schema = dict.fromkeys(("query", "target", "same", "other", "first", "second"), pl.Int32)
        hits = pl.scan_csv(folder / "hits", separator="\t", has_header=False, schema=schema, raise_if_empty=False)
        aligned, half = pl.col("same") + pl.col("other"), pl.min_horizontal("first", "second") / 2
        hits = hits.filter(pl.col("same") >= identity * aligned - 1e-6, aligned >= half.clip(None, AMPLE_OVERLAP))
        found = hits.select("query", "target").collect()
    return np.column_stack([queries[found["query"].to_numpy()], targets[found["target"].to_numpy()]])


def _pairs(rows: list[tuple[int, int]]) -> np.ndarray:
    return np.array(rows, np.int64).reshape(-1, 2)


def _components(links: np.ndarray, count: int) -> np.ndarray:
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _deal(sizes: np.ndarray, room: int, seed: int) -> np.ndarray:
    is_test = np.zeros(len(sizes), bool)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        if sizes[group] <= room:
            is_test[group], room = True, room - sizes[group]
    return is_test
