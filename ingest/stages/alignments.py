"""The stage that reads the user's alignments, to learn each one's query and content."""

import hashlib
from collections.abc import Iterator

import polars as pl

from qsdb.errors import InputError
from qsdb.ids import printable
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.request import File
from qsdb.ingest.stage import Stage, Table, Task


def _items(job: Job) -> pl.DataFrame:
    if not job.request.evolution:
        return job.query("evolution/known_files")
    rows = [(name, repr(file), file.size) for name, file in job.request.alignments.items()]
    return pl.DataFrame(rows, pl.Schema({"item": pl.String, "inputs": pl.String, "cost": pl.Int64}), orient="row")


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task[File]]:
    for name in due["item"]:
        yield Task([name], job.request.alignments[name], job.request.alignments[name].size)


def describe_files(files: list[File]) -> Rows:
    from qsdb.evolution.formats import read_alignment

    rows = []
    for file in files:
        row = {"source": printable(file.path), "size": file.size, "modified_ns": file.modified_ns}
        row |= dict.fromkeys(("content_hash", "query", "sequences", "reason"))
        try:
            alignment = read_alignment(file.path)
        except InputError as error:
            rows.append(row | {"reason": printable(str(error))})
        else:
            content = alignment.rows.tobytes() + repr((alignment.breaks, alignment.headers)).encode()
            digest = hashlib.sha256(content).hexdigest()
            rows.append(row | {"content_hash": digest, "query": alignment.query, "sequences": alignment.depth})
    return {"alignment_files": rows}


ALIGNMENTS = Stage(
    name="alignments",
    label="Reading alignments",
    version="1",
    needs=[],
    tables=[Table("alignment_files", "source")],
    items=_items,
    load=_load,
    work=describe_files,
    batch_cost=20_000_000,  # bytes
)
