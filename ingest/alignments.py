"""Finding an alignment for each stored sequence: in the user's folder, or else by searching a sequence database."""

import hashlib
import logging
import re
from pathlib import Path

import polars as pl

from qsdb import sql
from qsdb.errors import InputError
from qsdb.evolution import search
from qsdb.evolution.evidence import IDENTITY_MARGIN
from qsdb.evolution.formats import MAX_COLUMNS, write_a3m
from qsdb.evolution.mapping import MIN_IDENTITY
from qsdb.ingest.evolution_rows import describe_files
from qsdb.ingest.job import Job
from qsdb.ingest.workers import batched
from qsdb.sequence.mmseqs import search_hits

_FILES_PER_SEQUENCE = 4  # its own, and paired ones
_TASK_BYTES = 20_000_000
_FILE_NAME = re.compile(r"[^.].*\.(a3m|a2m|afa|fasta|fas|fa|faa|sto|stk|stockholm|aln|psicov)(\.gz)?", re.IGNORECASE)
_MATCHES = {"sequence_id": pl.String, "source": pl.String, "content_hash": pl.String}

logger = logging.getLogger("qsdb")


def match_alignments(job: Job) -> pl.DataFrame:
    """One row for each sequence and alignment of it: `sequence_id`, `source`, `content_hash`."""
    sequences = job.connection.sql(sql.text("stages/evolution/sequences")).pl()
    matches = pl.DataFrame(schema=_MATCHES)
    if job.alignments:
        files = _index(job, job.alignments)
        matches = _match(sequences, files, job.workers.jobs)
        logger.info(
            "%s of %s alignments are of %s of the %s sequences in interfaces",
            *(f"{n:,}" for n in (matches["source"].n_unique(), len(files), matches["sequence_id"].n_unique())),
            f"{len(sequences):,}",
        )
    if job.sequence_db:
        matches = pl.concat([matches, _search(job, job.sequence_db, sequences.join(matches, "sequence_id", "anti"))])
    return matches


def _index(job: Job, folder: Path) -> pl.DataFrame:
    """The folder's usable files. Only the new and the changed ones are read."""
    paths = [path for path in sorted(folder.rglob("*")) if _FILE_NAME.fullmatch(path.name) and path.is_file()]
    if not (paths := [folder] if folder.is_file() else paths):
        raise InputError(f"{folder} holds no alignments: files named .a3m, .fasta, .sto or .aln, gzipped or not")
    files = pl.DataFrame(
        [
            {"source": str(path), "size": (status := path.stat()).st_size, "modified_ns": status.st_mtime_ns}
            for path in paths
        ]
    )
    with job.frame("files", files):
        job.connection.execute(sql.text("stages/evolution/forget_files"))
        fresh = job.connection.sql("from files anti join alignment_files using (source)").pl().to_dicts()
    for task, rows in job.workers.map(describe_files, batched(fresh, lambda file: file["size"], _TASK_BYTES)):
        job.insert("alignment_files", rows or [task[0] | {"reason": f"{task[0]['source']} crashed the reader"}])
    known = job.connection.sql("from alignment_files order by content_hash, source").pl()
    if len(reasons := known["reason"].drop_nulls()):
        logger.warning(
            "skipped %s alignments (qsdb sql 'from alignment_files'); the first: %s", len(reasons), reasons[0]
        )
    return known.filter(pl.col("reason").is_null())


def _match(sequences: pl.DataFrame, files: pl.DataFrame, threads: int) -> pl.DataFrame:
    """Files go by their query, not their name, so a mutant or a tagged construct finds its protein's alignment."""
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


def _search(job: Job, database: Path, sequences: pl.DataFrame) -> pl.DataFrame:
    """Alignments are kept beside the database, by the sequence database's content, so none is searched for twice."""
    if not database.is_file():
        raise InputError(f"{database} is not a FASTA file")
    with database.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:12]
    folder = job.db.with_name(f"{job.db.name}.alignments") / digest
    names = {
        name: sequence for name, sequence in sequences.sort("sequence_id").iter_rows() if len(sequence) <= MAX_COLUMNS
    }
    paths = {name: folder / f"{name}.a3m.gz" for name in names}
    if missing := [name for name, path in paths.items() if not path.exists()]:
        settings = search.Settings(database, threads=job.workers.jobs)
        with job.progress("Searching for homologues", len(missing)) as advance:
            for alignment in search.batch_search([names[name] for name in missing], settings, missing):
                write_a3m(alignment, paths[alignment.headers[0]])
                advance(1)
    return pl.DataFrame([(name, str(path), digest + name) for name, path in paths.items()], _MATCHES, orient="row")
