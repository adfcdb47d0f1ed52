"""Which sequences are alike enough to share a cluster. Nothing here depends on what else is in the search."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

from qsdb.sequence.mmseqs import run_mmseqs, write_numbered_fasta

# Exact words in a reduced alphabet find as much as tables of similar words do, which take seconds to make.
_WORDS = "--exact-kmer-matching 1 --alph-size aa:13,nucl:5 --spaced-kmer-mode 0"
_ANY_E_VALUE = 1e30


class Rule(NamedTuple):
    """Options of MMseqs2's modules. Coverage is of both sequences."""

    prefilter: str
    rescorediagonal: str | None
    align: str
    # Beyond log2 of the longer's length. It stands for an E-value, which would change with the number of sequences.
    min_bits: float | None = None


# Identity is over the shorter, and only pairs that look close without gaps are aligned: most hits are mere homologues.
CHAIN_CLUSTERS = Rule(
    "-c 0.8 -k 6 -s 2 --mask 0 --comp-bias-corr 0 --min-ungapped-score 60",
    "--rescore-mode 2 --min-seq-id 0.75",
    "--min-seq-id 0.9 --seq-id-mode 1 -c 0.8 --comp-bias-corr 0",
)
FAMILIES = Rule("-c 0.6 -k 5", None, "--min-seq-id 0.3 -c 0.6", min_bits=27.5)

Finder = Callable[[Sequence[int], Sequence[int]], list[tuple[int, int]]]


@contextmanager
def link_finder(sequences: Sequence[str], rule: Rule, threads: int) -> Iterator[Finder]:
    """A function from rising indexes of queries and of targets to the linked pairs in which the query comes first."""

    def find(queries: Sequence[int], targets: Sequence[int]) -> list[tuple[int, int]]:
        if not (queries and targets and queries[0] < targets[-1]):
            return []
        if not (folder / "all").exists():
            write_numbered_fasta(folder / "all.fasta", sequences)
            run_mmseqs("createdb", "all.fasta", "all", "--dbtype", 1, "--shuffle", 0, cwd=folder)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            residues = sum(len(sequences[k]) for k in targets)
            return _search(Path(scratch), queries, targets, residues, rule, threads)

    with tempfile.TemporaryDirectory(prefix="qsdb-") as name:
        folder = Path(name)
        yield find


def _search(
    folder: Path, queries: Sequence[int], targets: Sequence[int], residues: int, rule: Rule, threads: int
) -> list[tuple[int, int]]:
    def run(command: str) -> None:
        run_mmseqs(*command.split(), "--threads", threads, cwd=folder)

    def table(result: str) -> pl.LazyFrame | None:
        run_mmseqs("prefixid", result, f"{result}.tsv", "--tsv", "--threads", threads, cwd=folder)
        path = folder / f"{result}.tsv"
        return pl.scan_csv(path, separator="\t", has_header=False, glob=False) if path.stat().st_size else None

    for name, indexes in (("queries", queries), ("targets", targets)):
        (folder / f"{name}.txt").write_text("".join(f"{k}\n" for k in indexes))
        run_mmseqs("createsubdb", f"{name}.txt", "../all", name, "--subdb-mode", 1, cwd=folder)
    run(f"prefilter queries targets hits --max-seqs {len(targets)} {_WORDS} {rule.prefilter}")
    result = "hits"
    if rule.rescorediagonal:
        run(f"rescorediagonal queries targets hits close -e {_ANY_E_VALUE} {rule.rescorediagonal}")
        result = "close"
    if (hits := table(result)) is None:
        return []
    forward = hits.filter(pl.nth(0) < pl.nth(1)).select(pl.nth(0, 1), score=0, diagonal=0)
    forward.sink_csv(folder / "forward.tsv", separator="\t", include_header=False)
    if not (folder / "forward.tsv").stat().st_size:
        return []
    run_mmseqs("tsv2db", "forward.tsv", "forward", "--output-dbtype", 7, cwd=folder)
    # A limit that every pair with enough bits is well within spares the others their tracebacks.
    e_value = 4 * residues * 2**-rule.min_bits if rule.min_bits else _ANY_E_VALUE
    run(f"align queries targets forward links --alignment-mode 3 -e {e_value} {rule.align}")
    if (links := table("links")) is None:
        return []
    if rule.min_bits:
        bits, query_length = pl.nth(2), pl.nth(7)
        links = links.filter(bits >= rule.min_bits + query_length.log(2))
    return links.select(pl.nth(0, 1)).collect().rows()
