"""Building alignments from a FASTA file of sequences: with HMMER for one query, with MMseqs2 for many."""

import codecs
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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
BLOCK_RESIDUES = 50_000_000  # of the database, in memory at a time
BATCH = 5_000  # queries of one MMseqs2 run
CANDIDATE_P_VALUE = 1e-4

Row = tuple[str, int, str, str]  # header, first column from 1, and the aligned stretches of the query and the hit

_FLAGS = "-a --max-seqs 10000 --mask 0"
_AMINO: Any = Alphabet.amino()


@dataclass(frozen=True)
class Settings:
    database: PathLike  # FASTA, gzipped or not
    e_value: float = E_VALUE
    coverage: float = COVERAGE  # of the query
    rounds: int | None = None  # at most; by default ROUNDS or MMSEQS_ROUNDS
    threads: int = 1


def profile_search(query: str, settings: Settings, name: str = "query") -> Alignment:
    """jackhmmer's iterated search, with the query's residues as the profile's columns throughout.

    Only the first and the last rounds need read the whole database. Those between search the candidates that the
    latest reading found, until these yield nothing new.
    """
    with _explained(settings.database):
        return _iterate(query, settings, name)


def _iterate(query: str, settings: Settings, name: str) -> Alignment:
    seed = TextSequence(name="query", sequence=query).digitize(_AMINO)
    profile = Builder(_AMINO, seed=42).build(seed, Background(_AMINO))[0]
    rounds = settings.rounds or ROUNDS
    known: set[str] = set()
    is_settled = True
    for turn in range(rounds):
        if is_full := is_settled or turn == rounds - 1:
            hits, candidates, size = _scan(profile, settings.database, settings.threads)
        else:
            hits = _search(profile, candidates, settings.threads)
        included = [hit for hit in hits if hit.best_domain.pvalue * size <= settings.e_value]
        is_settled = known.issuperset(hit.name for hit in included)
        known.update(hit.name for hit in included)
        alignment = _covering(query, name, [_hmmer_row(hit) for hit in included], settings.coverage)
        if is_full and is_settled or turn == rounds - 1:
            break
        profile = build_profile(alignment)
    return alignment


def build_profile(alignment: Alignment) -> pyhmmer.plan7.HMM:
    """A profile with one match state for each column."""
    texts = [alignment.query, *map(decode, alignment.rows[1:])]
    rows = [TextSequence(name=str(n), sequence=text) for n, text in enumerate(texts)]
    msa = pyhmmer.easel.TextMSA(name="query", sequences=rows).digitize(_AMINO)
    # Not by reference annotation: setting one corrupts the heap in pyhmmer 0.12.
    return Builder(_AMINO, architecture="fast", symfrac=0, seed=42).build_msa(msa, Background(_AMINO))[0]


def batch_search(queries: Sequence[str], settings: Settings, names: Sequence[str] = ()) -> Iterator[Alignment]:
    """One alignment for each query, in order, from MMseqs2's iterated profile search."""
    next(_blocks(settings.database, 100_000))  # MMseqs2 would take any text for protein
    with tempfile.TemporaryDirectory(prefix="qsdb-") as name:
        folder = Path(name)
        with _opened(settings.database) as stream, (folder / "targets.fasta").open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        run_mmseqs("createdb", "targets.fasta", "targets", "--dbtype", 1, "--shuffle", 0, cwd=folder)
        (folder / "targets.fasta").unlink()
        for start in range(0, len(queries), BATCH):
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                for n, hits in enumerate(_mmseqs_rows(queries[start : start + BATCH], Path(scratch), settings), start):
                    yield _covering(queries[n], names[n] if names else "query", hits, settings.coverage)


def _mmseqs_rows(queries: Sequence[str], folder: Path, settings: Settings) -> Iterator[list[Row]]:
    write_numbered_fasta(folder / "queries.fasta", queries)
    run_mmseqs("createdb", "queries.fasta", "queries", "--dbtype", 1, "--shuffle", 0, cwd=folder)
    options = ("-e", settings.e_value, "--e-profile", settings.e_value, "--threads", settings.threads)
    rounds = ("--num-iterations", settings.rounds or MMSEQS_ROUNDS)
    run_mmseqs("search", "queries", "../targets", "hits", "tmp", *options, *rounds, *_FLAGS.split(), cwd=folder)
    fields = ("--format-output", "query,qstart,qaln,taln,theader", "--threads", settings.threads)
    run_mmseqs("convertalis", "queries", "../targets", "hits", "hits.tsv", *fields, cwd=folder)
    return _by_query(folder / "hits.tsv", len(queries))


def _by_query(path: Path, count: int) -> Iterator[list[Row]]:
    """The hits of each query in turn. MMseqs2 writes a query's hits together, but queries as its threads took them."""
    starts: dict[int, int] = {}
    sizes: dict[int, int] = defaultdict(int)
    with path.open("rb") as stream:
        offset = 0
        for line in stream:
            number = int(line.partition(b"\t")[0])
            starts.setdefault(number, offset)
            sizes[number] += len(line)
            offset += len(line)
        for number in range(count):
            stream.seek(starts.get(number, 0))
            lines = stream.read(sizes[number]).decode(errors="replace").split("\n")[:-1]
            hits = (line.split("\t", 4) for line in lines)
            yield [(header, int(start), own, other) for _, start, own, other, header in hits]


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
    hits = []
    candidates = DigitalSequenceBlock(_AMINO)
    size = 0
    for block in _blocks(database, BLOCK_RESIDUES):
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
def _opened(database: PathLike) -> Iterator[Any]:
    """The plain bytes, as a stream: a sequence database may be larger than memory."""
    with _explained(database), Path(database).open("rb") as raw:
        stream = igzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        if stream.peek(3).startswith(codecs.BOM_UTF8):
            stream.read(3)
        yield stream


@contextmanager
def _explained(database: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (EOFError, OSError, ValueError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"cannot read {database} as a FASTA file of protein sequences: {error}") from None


def _blocks(database: PathLike, residues: int) -> Iterator[Any]:
    with _opened(database) as stream, SequenceFile(stream, "fasta", digital=True, alphabet=_AMINO) as sequences:
        block = sequences.read_block(residues=residues)
        if set("".join(sequence.textize().sequence for sequence in block[:100])) <= set("ACGTUN"):
            raise InputError(f"{database} holds no protein sequences")
        while block:
            yield block
            block = sequences.read_block(residues=residues)
