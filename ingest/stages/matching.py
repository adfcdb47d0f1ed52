"""The stage that finds alignments for each stored sequence: among the user's, or by searching a sequence database."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.progress import progress_bar
from qsdb.ingest.request import Request
from qsdb.ingest.stage import WHOLE, Stage, Table, Task
from qsdb.ingest.stages.alignments import ALIGNMENTS
from qsdb.ingest.stages.interfaces.stage import INTERFACES
from qsdb.sequence.mmseqs import search_hits

_FILES_PER_SEQUENCE = 4  # its own, and paired ones
_MATCHES = {"sequence_id": pl.String, "source": pl.String, "content_hash": pl.String}

logger = logging.getLogger("qsdb")


class Unmatched(NamedTuple):
    sequences: pl.DataFrame
    files: pl.DataFrame  # rows of `alignment_files`
    request: Request


def alignment_path(source: str, request: Request) -> str:
    """The file of a stored `source`: one that was given, or one that a search left beside the database."""
    return request.alignments[source].path if source in request.alignments else str(_searched(request) / source)


def _items(job: Job) -> pl.DataFrame:
    request, inputs = job.request, None
    if request.evolution:
        sequences, files, _ = _unmatched(job)
        searched = job.query("evolution/searched")["source"]
        deleted = [source for source in searched if not (_searched(request) / source).exists()]
        contents = files.select("source", "content_hash").rows()
        inputs = repr((sequences["sequence_id"].to_list(), contents, request.sequence_db, deleted))
    return pl.DataFrame({"item": WHOLE, "inputs": pl.Series([inputs], dtype=pl.String), "is_requested": bool(inputs)})


def _unmatched(job: Job) -> Unmatched:
    files = job.connection.sql("from alignment_files order by content_hash, source").pl()
    return Unmatched(job.query("evolution/sequences"), files, job.request)


def _load(job: Job, _: pl.DataFrame) -> Iterator[Task[Unmatched]]:
    unmatched = _unmatched(job)
    yield Task([WHOLE], unmatched, count=len(unmatched.sequences))


def _find_alignments(inputs: list[Unmatched]) -> Rows:
    ((sequences, files, request),) = inputs
    matches = _match(sequences, files.filter(pl.col("reason").is_null()), request.jobs)
    if len(reasons := files["reason"].drop_nulls()):
        logger.warning("skipped %s alignments (qsdb sql 'from alignment_files'); for one, %s", len(reasons), reasons[0])
    if len(files):
        logger.info(
            "%s of %s alignments are of %s of the %s sequences in interfaces",
            *(f"{n:,}" for n in (matches["source"].n_unique(), len(files), matches["sequence_id"].n_unique())),
            f"{len(sequences):,}",
        )
    if request.sequence_db:
        others = sequences.join(matches, "sequence_id", "anti")
        matches = pl.concat([matches, _search(others, Path(request.sequence_db.path), request)])
    return {"build.alignment_matches": matches}


def _match(sequences: pl.DataFrame, files: pl.DataFrame, threads: int) -> pl.DataFrame:
    """Files go by their query, not their name, so a mutant or a tagged construct finds its protein's alignment."""
    from qsdb.evolution.evidence import IDENTITY_MARGIN
    from qsdb.evolution.mapping import MIN_IDENTITY

    hits = []
    if len(sequences) and len(files):
        flags = f"-s 1 -k 5 --spaced-kmer-mode 0 --mask 0 --comp-bias-corr 0 --min-seq-id {MIN_IDENTITY}"
        with search_hits(
            sequences["sequence"], files["query"], "query,target,fident,bits", flags, threads=threads
        ) as path:
            hits = [line.split() for line in path.read_text().splitlines()]
    columns = {"chain": pl.Int64, "file": pl.Int64, "identity": pl.Float64, "bits": pl.Float64}
    best = (
        pl.DataFrame(hits, list(columns), orient="row")
        .cast(pl.Schema(columns))
        .filter(pl.col("identity") >= pl.col("identity").max().over("chain") - IDENTITY_MARGIN)
        .sort("bits", "file", descending=True)
        .group_by("chain")
        .head(_FILES_PER_SEQUENCE)
    )
    return sequences[best["chain"]].hstack(files[best["file"]]).select(*_MATCHES)


def _search(sequences: pl.DataFrame, database: Path, request: Request) -> pl.DataFrame:
    """Alignments are kept beside the database, by the sequence database's content, so none is searched for twice."""
    from qsdb.evolution import search
    from qsdb.evolution.formats import MAX_COLUMNS, write_a3m

    with database.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:12]
    queries = {name: text for name, text in sequences.sort("sequence_id").iter_rows() if len(text) <= MAX_COLUMNS}
    sources = {name: f"{digest}/{name}.a3m.gz" for name in queries}
    if missing := [name for name, source in sources.items() if not (_searched(request) / source).exists()]:
        settings = search.Settings(database, threads=request.jobs)
        with progress_bar("Searching for homologues", len(missing), is_shown=request.progress) as advance:
            for alignment in search.batch_search([queries[name] for name in missing], settings, missing):
                write_a3m(alignment, _searched(request) / sources[alignment.headers[0]])
                advance(1)
    return pl.DataFrame([(name, source, digest + name) for name, source in sources.items()], _MATCHES, orient="row")


def _searched(request: Request) -> Path:
    return request.db.with_name(f"{request.db.name}.alignments")


MATCHING = Stage(
    name="matching",
    label="Matching alignments",
    version="1",
    needs=[ALIGNMENTS, INTERFACES],
    tables=[Table("build.alignment_matches")],
    items=_items,
    load=_load,
    work=_find_alignments,
    is_local=True,
)
