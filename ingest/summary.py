"""What a build tells the user."""

import logging

import polars as pl

from qsdb.ingest.job import Job
from qsdb.store.connection import Database

_EXAMPLES = 5

logger = logging.getLogger("qsdb")


def describe_contents(database: Database) -> str:
    counts = database.query("summary").row(0, named=True)
    text = "{entries:,} entries, {assemblies:,} assemblies, {clusters:,} sequence clusters, {scores:,} scores"
    if counts["files"] + counts["parts"] + counts["chains"]:
        text += "; skipped {files:,} files, {parts:,} assemblies and {chains:,} chains (qsdb sql 'from skipped')"
    if counts["example"]:
        text += "\nFor one, {example}"
    if counts["notes"]:
        text += "\n{notes:,} notes in `skipped` say how doubtful files were read; for one, {note}"
    return text.format(**counts)


def describe_changes(changes: pl.DataFrame, regroupings: pl.DataFrame) -> str:
    """From rows like those of `build_changes` and `build.regroupings`."""
    added, revised, removed = (changes.filter(change=kind)["id"] for kind in ("added", "revised", "removed"))
    text = f"Added {len(added):,} entries, revised {len(revised):,} and removed {len(removed):,}"
    if len(removed) > _EXAMPLES:
        text += " (qsdb changes)"
    elif len(removed):
        text += f": {', '.join(removed)}"
    if len(regroupings):
        text += f"\n{len(regroupings):,} sequence clusters, complexes or states were merged or split (qsdb changes)"
    return text


def warn_of_failures(database: Database) -> None:
    for stage, count, example in database.query("failures").iter_rows():
        logger.warning("The stage %s failed on %s items, which the next build tries again; %s", stage, count, example)


def why_nothing_is_stored(job: Job) -> str | None:
    """None if any of the files given holds a stored entry."""
    with job.frame("given", pl.DataFrame({"source": list(job.request.files)})):
        if job.connection.sql("from entries semi join given using (source) limit 1").fetchall():
            return None
        reasons = job.query("runner/first_reasons", limit=_EXAMPLES).to_series()
    return f"nothing was stored, since no file gave an entry. {'; '.join(reasons)}"
