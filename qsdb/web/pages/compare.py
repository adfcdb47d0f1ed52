"""Two assemblies, or two states, laid on each other."""

import io
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import polars as pl
from flask import Blueprint, Response
from flask.typing import ResponseReturnValue

from qsdb.api.exhibits import stored_exhibits
from qsdb.api.gallery import Gallery
from qsdb.api.score import score
from qsdb.errors import InputError
from qsdb.plots.palette import OVERLAY_COLOURS
from qsdb.store.browsing import listing
from qsdb.store.connection import Database
from qsdb.web import arguments
from qsdb.web.jobs import Job
from qsdb.web.pages.structures import scene_response
from qsdb.web.site import database, database_stamp, site
from qsdb.web.tables import Table, attachment, command, page

_SCRIPT = "overlay.cxc"  # which, unlike one for PyMOL, finds its files wherever it is unpacked

pages = Blueprint("compare", __name__)


class Compared(NamedTuple):
    score: pl.DataFrame
    contacts: pl.DataFrame
    archive: bytes


@pages.get("/compare")
def compare() -> ResponseReturnValue:
    ids = _pair()
    job = _job(*ids)
    source = command("score", *ids, "--superpose", _SCRIPT)
    tables = {
        "score": Table(job.result.score, f"{source} --format csv"),
        "contacts": Table(job.result.contacts, source),
    }
    sides = [listing(database(), "described", id=id).rows.row(0, named=True) | {"id": id} for id in ids]
    return page("compare.html", tables, sides=sides, source=source, colours=OVERLAY_COLOURS)


@pages.get("/compare/scene")
def scene() -> Response:
    exhibits = stored_exhibits(database(), _pair())
    return scene_response(Gallery.of(database(), exhibits).overlay(*exhibits))


@pages.get("/compare/files")
def files() -> Response:
    return attachment(_job(*_pair()).result.archive, "overlay.zip", "application/zip")


def _pair() -> list[str]:
    """Ids that the database holds, so that neither can name a file."""
    ids = [arguments.text(name) or "" for name in "ab"]
    for id in ids:
        if not len(listing(database(), "described", id=id).rows):
            raise InputError(f"there is no assembly or state {id!r} to compare; choose two in a protein's matrix")
    return ids


def _job(a: str, b: str) -> Job[Compared]:
    opened = database()
    return site().jobs.finished((database_stamp(), a, b), f"Laying {b} on {a}", lambda job: _compare(job, opened, a, b))


def _compare(job: Job[Compared], opened: Database, a: str, b: str) -> Compared:
    job.steps.append("Mapping the chains, and fitting the largest rigid part")
    for exhibit in stored_exhibits(opened, [a, b]):
        exhibit.require_atoms()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        row = score(a, b, superpose=Path(folder, _SCRIPT), db=opened)
        contacts = pl.read_csv(next(Path(folder).glob("*.tsv")), separator="\t", infer_schema_length=None)
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name)
    return Compared(row, contacts, stream.getvalue())
