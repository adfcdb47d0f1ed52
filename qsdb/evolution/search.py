"""Building alignments from a FASTA file of sequences: with HMMER for one query, with MMseqs2 for many."""

import codecs
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyhmmer
from isal import igzip, isal_zlib
from pyhmmer.easel import Alphabet, DigitalSequenceBlock, SequenceFile, TextSequence
from pyhmmer.plan7 import Background, Builder

from qsdb.errors import InputError
from qsdb.evolution.alignment import GAP, Alignment, decode
from qsdb.files import PathLike
from qsdb.sequence.alphabet import encode
from qsdb.sequence.mmseqs import run_mmseqs, write_numbered_fasta

E_VALUE = 1e-20  # Fukasawa and Tomii: laxer cut-offs let in homologues that assemble in other ways
COVERAGE = 0.7  # Bertoni et al.
ROUNDS = 8
MMSEQS_ROUNDS = 3
MMSEQS_HITS = 10_000
BLOCK_RESIDUES = 50_000_000  # of the database, in memory at a time
BATCH = 1_000  # queries of one MMseqs2 run
CANDIDATE_P_VALUE = 1e-4

_AMINO = Alphabet.amino()


def profile_search(
    query: str,
    database: PathLike,
    *,
    name: str = "query",
    e_value: float = E_VALUE,
    coverage: float = COVERAGE,
    rounds: int = ROUNDS,
    threads: int = 1,
) -> Alignment:
    """jackhmmer's iterated search, with the query's residues as the profile's columns throughout.

    Only the first and the last rounds need read the whole database. Those between search the candidates that the
    latest reading found, until these yield nothing new.
    """
    seed = TextSequence(name="query", sequence=query).digitize(_AMINO)
    builder, background = Builder(_AMINO, architecture="hand", seed=42), Background(_AMINO)
    profile = builder.build(seed, background)[0]
    known: set[str] = set()
    is_settled = True
    for turn in range(rounds):
        if is_full := is_settled or turn == rounds - 1:
            hits, candidates, size = _scan(profile, database, threads)
        else:
            hits = _search(profile, candidates, threads)
        included = [hit for hit in hits if hit.best_domain.pvalue * size <= e_value]
        is_settled = known.issuperset(hit.name for hit in included)
        known.update(hit.name for hit in included)
        alignment = _covering(query, name, [_hmmer_row(hit) for hit in included], coverage)
        if is_full and is_settled:
            break
        profile = build_profile(alignment)
    return alignment


def build_profile(alignment: Alignment) -> pyhmmer.plan7.HMM:
    """A profile with one match state for each column."""
    rows = [TextSequence(name=str(n), sequence=decode(row)) for n, row in enumerate(alignment.rows)]
    msa = pyhmmer.easel.TextMSA(name="query", sequences=rows).digitize(_AMINO)
    msa.reference = "x" * alignment.length
    return Builder(_AMINO, architecture="hand", seed=42).build_msa(msa, Background(_AMINO))[0]


def batch_search(
    queries: Sequence[str],
    database: PathLike,
    *,
    e_value: float = E_VALUE,
    coverage: float = COVERAGE,
    rounds: int = MMSEQS_ROUNDS,
    threads: int = 1,
) -> Iterator[Alignment]:
    """One alignment for each query, in order, from MMseqs2's iterated profile search."""
    with _reading(database) as sequences:
        _check_protein(sequences.read_block(sequences=100), database)
    with tempfile.TemporaryDirectory(prefix="qsdb-") as name:
        folder = Path(name)
        link = folder / ("sequences.fasta.gz" if _is_gzipped(database) else "sequences.fasta")
        link.symlink_to(Path(database).resolve())
        run_mmseqs("createdb", link.name, "targets", "--dbtype", 1, "--shuffle", 0, cwd=folder)
        options = ["-e", e_value, "--e-profile", e_value, "-c", coverage, "--cov-mode", 2, "--num-iterations", rounds]
        options += ["--max-seqs", MMSEQS_HITS, "--threads", threads]
        for start in range(0, len(queries), BATCH):
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                yield from _mmseqs_batch(queries[start : start + BATCH], Path(scratch), options, coverage, threads)


def _mmseqs_batch(
    queries: Sequence[str], folder: Path, options: list[Any], coverage: float, threads: int
) -> Iterator[Alignment]:
    write_numbered_fasta(folder / "queries.fasta", queries)
    run_mmseqs("createdb", "queries.fasta", "queries", "--dbtype", 1, "--shuffle", 0, cwd=folder)
    run_mmseqs("search", "queries", "../targets", "hits", "tmp", "-a", *options, cwd=folder)
    # With one thread, the hits come in the order of the queries.
    fields = ("--format-output", "query,qstart,qaln,taln,theader", "--threads", 1)
    run_mmseqs("convertalis", "queries", "../targets", "hits", "hits.tsv", *fields, cwd=folder)
    with (folder / "hits.tsv").open(errors="replace") as stream:
        groups = groupby((line.rstrip("\n").split("\t", 4) for line in stream), key=lambda hit: int(hit[0]))
        number, hits = next(groups, (-1, iter(())))
        for index, query in enumerate(queries):
            rows = []
            if index == number:
                rows = [(header, int(start), own, other) for _, start, own, other, header in hits]
                number, hits = next(groups, (-1, iter(())))
            yield _covering(query, "query", rows, coverage)


Row = tuple[str, int, str, str]  # header, first column from 1, and the aligned stretches of the query and the hit


def _hmmer_row(hit: pyhmmer.plan7.Hit) -> Row:
    pair = hit.best_domain.alignment
    return f"{hit.name} {hit.description or ''}".strip(), pair.hmm_from, pair.hmm_sequence, pair.target_sequence


def _covering(query: str, name: str, hits: list[Row], coverage: float) -> Alignment:
    rows = np.full((len(hits) + 1, len(query)), GAP, np.uint8)
    rows[0] = encode(query)
    for row, (_, start, own, other) in zip(rows[1:], hits, strict=True):
        residues = encode(other)[np.frombuffer(own.encode(), np.uint8) >= ord("A")]
        row[start - 1 : start - 1 + len(residues)] = residues
    alignment = Alignment(rows, (name, *(hit[0] for hit in hits)), f"the alignment of {name}")
    return alignment.select(alignment.coverages >= coverage)


def _scan(profile: pyhmmer.plan7.HMM, database: PathLike, threads: int) -> tuple[list[Any], DigitalSequenceBlock, int]:
    """The database's hits, best first, their sequences, and its number of sequences."""
    hits, candidates, size = [], DigitalSequenceBlock(_AMINO), 0
    with _reading(database) as sequences:
        while block := sequences.read_block(residues=BLOCK_RESIDUES):
            _check_protein(block, database)
            found = _search(profile, block, threads)
            names = {hit.name for hit in found}
            candidates.extend(sequence for sequence in block if sequence.name in names)
            hits += found
            size += len(block)
    return sorted(hits, key=lambda hit: -hit.score), candidates, size


def _search(profile: pyhmmer.plan7.HMM, block: DigitalSequenceBlock, threads: int) -> list[Any]:
    (hits,) = pyhmmer.hmmsearch(profile, block, cpus=threads, Z=1, E=CANDIDATE_P_VALUE, F3=CANDIDATE_P_VALUE)
    return [hit for hit in hits if hit.reported]


@contextmanager
def _reading(database: PathLike) -> Iterator[Any]:
    try:
        with igzip.open(database) if _is_gzipped(database) else Path(database).open("rb") as stream:
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            with SequenceFile(stream, "fasta", digital=True, alphabet=_AMINO) as sequences:
                yield sequences
    except (EOFError, OSError, ValueError, isal_zlib.error) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"cannot read {database} as a FASTA file of protein sequences: {error}") from None


def _is_gzipped(path: PathLike) -> bool:
    with Path(path).open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def _check_protein(block: DigitalSequenceBlock, database: PathLike) -> None:
    if set("".join(sequence.textize().sequence for sequence in block[:100])) <= set("ACGTUN"):
        raise InputError(f"{database} holds no protein sequences")
