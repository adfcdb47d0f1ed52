"""A sequence: its regions, the templates along it, and its likely structures."""

from typing import Any

import polars as pl
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from qsdb.api.templates import templates
from qsdb.errors import InputError
from qsdb.plots.palette import PROTEIN_COLOURS
from qsdb.sequence.fasta import parse_fasta
from qsdb.store.connection import Database
from qsdb.templates.ranges import parse_ranges
from qsdb.templates.summary import likely_structures, verdict
from qsdb.web import arguments
from qsdb.web.jobs import Job
from qsdb.web.site import database, database_stamp, site
from qsdb.web.tables import Table, command, page

MAX_RESIDUES = 10_000

pages = Blueprint("sequence", __name__)


@pages.get("/sequence")
def sequence() -> ResponseReturnValue:
    text, opened = arguments.text("q") or "", database()
    fasta = _as_fasta(text)
    job = site().jobs.finished(
        (database_stamp(), fasta), "Looking for templates", lambda job: _look_up(job, opened, fasta)
    )
    rows = job.result
    source = command("templates", fasta, "--format", "csv")
    if not len(rows):
        return page("sequence.html", {}, notes=job.notes, query=text)
    tables = {"structures": Table(likely_structures(rows), f"{source} --summary"), "templates": Table(rows, source)}
    chosen = rows.filter(assembly_id=request.args.get("show", ""))
    shown = (chosen if len(chosen) else tables["structures"].rows).row(0, named=True)
    regions = _regions(rows, tables["structures"].rows)
    context = {"regions": regions, "lengths": _lengths(rows), "parse_ranges": parse_ranges, "verdict": verdict(rows)}
    return page("sequence.html", tables, shown=shown, notes=job.notes, query=text, **context)


def _as_fasta(text: str) -> str:
    """With a header, so that `templates` cannot take it for the name of a file."""
    fasta = text if text.startswith(">") else f">query\n{text}"
    records = parse_fasta(fasta := "\n".join(fasta.splitlines()) + "\n")
    if sum(len(chain) for record in records for chain in record.chains) > MAX_RESIDUES:
        raise InputError(
            f"the explorer takes {MAX_RESIDUES:,} residues at most; `qsdb templates --batch` takes any number"
        )
    if len(records) > 1 and any(len(record.chains) > 1 for record in records):
        raise InputError("these are several complexes; paste one of them, or run `qsdb templates` on their file")
    return fasta


def _look_up(job: Job[pl.DataFrame], opened: Database, fasta: str) -> pl.DataFrame:
    job.steps.append("Searching the stored sequences, and comparing their assemblies")
    return templates(fasta, db=opened)


def _regions(rows: pl.DataFrame, structures: pl.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "number": number,
            "ranges": own["region_ranges"][0],
            "molecule": own["molecule"][0],
            "colour": PROTEIN_COLOURS[(number - 1) % len(PROTEIN_COLOURS)],
            "templates": own,
            "structures": structures.filter(region=number),
        }
        for (number,), own in sorted(rows.partition_by("region", as_dict=True).items())
    ]


def _lengths(rows: pl.DataFrame) -> dict[str, int]:
    """Of each sequence, by its letter. The regions and what they leave out make up the whole."""
    lengths: dict[str, int] = {}
    for each in parse_ranges(" ".join([*rows["region_ranges"].unique(), rows["uncovered_ranges"][0] or ""])):
        lengths[each.letter] = max(each.last, lengths.get(each.letter, 0))
    return dict(sorted(lengths.items()))
