"""A crystal structure of the user's own: its classified interfaces and its likely assemblies."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl
from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from qsdb.api.assemble import assemble
from qsdb.api.exhibits import Exhibit, written_exhibit
from qsdb.api.gallery import Gallery
from qsdb.api.inputs import load_inputs, only_input
from qsdb.api.interfaces import classify
from qsdb.errors import InputError
from qsdb.structure.model import Structure
from qsdb.web.jobs import Job
from qsdb.web.pages.structures import MMCIF, scene_response
from qsdb.web.site import site
from qsdb.web.tables import Table, attachment, command, page
from qsdb.web.uploads import MAX_UPLOAD_BYTES

_PART = re.compile(r"(assembly-|runner-up-|i|j)([0-9]{1,6})")

pages = Blueprint("upload", __name__)


class Judged(NamedTuple):
    structure: Structure
    interfaces: pl.DataFrame
    assemblies: pl.DataFrame  # empty if it has no protein


@pages.get("/upload")
def form() -> str:
    return render_template("upload_form.html", limit=MAX_UPLOAD_BYTES)


@pages.post("/upload")
def receive() -> ResponseReturnValue:
    file = request.files.get("file")
    if not file:
        raise InputError("choose a file in mmCIF or PDB format to upload")
    key = site().uploads.add(file.filename or "", file.read())
    return redirect(url_for(".upload", key=key, method=request.form.get("method") or None), 303)


@pages.get("/upload/<key>")
def upload(key: str) -> ResponseReturnValue:
    path, method = site().uploads.path(key), _method()
    job = site().jobs.finished((key, method), f"Judging {path.name}", lambda job: _judge(job, path, method))
    structure, interfaces, assemblies = job.result
    given = [path.name, *(["--method", method] if method else [])]
    tables = {"interfaces": Table(interfaces, command("classify", *given))}
    choices = {"asu": command("view", f"{path.name}:asu", "-o", "chains.cif")}
    for row in interfaces.to_dicts():
        part = row["interface_id"].rpartition("-")[2]
        choices[part] = command("classify", *given, "--script", f"{part}.pml", "--interface", part.removeprefix("i"))
    if len(assemblies):
        tables["assemblies"] = Table(assemblies, command("assemble", *given))
        for kind, count in (("assembly", len(assemblies)), ("runner-up", len(assemblies["runners_up"][0]))):
            for number in range(1, count + 1):
                choices[f"{kind}-{number}"] = command("assemble", *given, f"--{kind}", number, "-o", "assembly.cif")
    shown = request.args.get("show") or ("assembly-1" if len(assemblies) else "asu")
    if shown not in choices:
        abort(404, f"{path.name} has no assembly or interface {shown}.")
    notes = [_by_name(note, path) for note in job.notes]
    about = {"key": key, "name": path.name, "method": method, "structure": structure, "notes": notes}
    return page("upload.html", tables, shown=shown, source=choices[shown], **about)


@pages.get("/upload/<key>/scene/<part>")
def scene(key: str, part: str) -> Response:
    path = site().uploads.path(key)
    with _named(path):
        given = only_input(load_inputs(path)).structure
    return scene_response([Gallery(others=[given]).scene(_exhibit(path, part))])


@pages.get("/upload/<key>/coordinates/<part>")
def coordinates(key: str, part: str) -> Response:
    return attachment(_exhibit(site().uploads.path(key), part).mmcif(), f"{part}.cif", MMCIF)


def _method() -> str | None:
    return request.args.get("method") or None


def _judge(job: Job[Judged], path: Path, method: str | None) -> Judged:
    with _named(path):
        job.steps.append("Reading the file")
        given = only_input(load_inputs(path))
        job.steps.append("Building the lattice, and classifying its interfaces")
        interfaces = classify(given.name, method=method).with_columns(source=pl.lit(_by_name(given.name, path)))
        assemblies = pl.DataFrame()
        if any(chain.kind == "protein" for chain in given.structure.chains):
            job.steps.append("Ranking its assemblies")
            assemblies = assemble(given.name, method=method).with_columns(source=pl.lit(_by_name(given.name, path)))
    return Judged(given.structure, interfaces, assemblies)


def _exhibit(path: Path, part: str) -> Exhibit:
    """What the command for that part writes."""
    with _named(path), tempfile.TemporaryDirectory() as folder:
        if part == "asu":
            given = only_input(load_inputs(f"{path}:asu"))
            return Exhibit(part, given.structure, given.assembly())
        if not (found := _PART.fullmatch(part)):
            abort(404)
        kind, number = found.groups()
        if kind == "assembly-":
            assemble(path, output=Path(folder, "part.cif"), method=_method(), assembly=int(number))
        elif kind == "runner-up-":
            assemble(path, output=Path(folder, "part.cif"), method=_method(), runner_up=int(number))
        else:
            classify(path, script=Path(folder, "part.pml"), interface=part, method=_method())
        return written_exhibit(part, next(Path(folder).glob("*.cif")), is_interface=kind in ("i", "j"))


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(_by_name(str(error), path)) from None


def _by_name(message: str, path: Path) -> str:
    """Users know their file by its name, and not by where the explorer keeps it."""
    return message.replace(f"{path.parent}{os.sep}", "")
