"""What a build tells the user."""

import logging

import polars as pl

from qsdb.ingest.job import Job
from qsdb.row_text import counted
from qsdb.store.connection import Database

_EXAMPLES = 5
# By column of the query `summary`: what one is called, and what several are.
_HELD = {
    "entries": ("entry", "entries"),
    "assemblies": ("assembly", "assemblies"),
    "clusters": ("sequence cluster", "sequence clusters"),
    "scores": ("score", "scores"),
}
_SKIPPED = {
    "files": ("file that was not read", "files that were not read"),
    "parts": ("assembly that was not built", "assemblies that were not built"),
    "chains": ("chain that is stored but not scored", "chains that are stored but not scored"),
    "notes": ("note on how a file was read", "notes on how files were read"),
}

logger = logging.getLogger("qsdb")


def describe_contents(database: Database) -> str:
    counts = database.query("summary").row(0, named=True)
    text = ", ".join(counted(counts[column], *words) for column, words in _HELD.items())
    if listed := [counted(counts[column], *words) for column, words in _SKIPPED.items() if counts[column]]:
        text += f"\nThe table `skipped` lists {', '.join(listed)}"
    if counts["example"]:
        text += f"\nOf the files, {counts['example']}"
    if counts["notes"]:
        text += f"\nOf the notes, {counts['note']}"
    return text


def describe_changes(changes: pl.DataFrame, regroupings: pl.DataFrame) -> str:
    """From rows like those of `build_changes` and `build.regroupings`."""
    added, revised, removed = (changes.filter(change=kind)["id"] for kind in ("added", "revised", "removed"))
    text = f"Added {counted(len(added), 'entry', 'entries')}, revised {len(revised):,} and removed {len(removed):,}"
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
