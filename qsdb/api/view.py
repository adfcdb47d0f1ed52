"""Pictures of assemblies."""

import io
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from matplotlib.figure import Figure

from qsdb.api.exhibits import Exhibit, stored_exhibit, stored_exhibits
from qsdb.api.gallery import Gallery
from qsdb.api.inputs import load_inputs, log_notes, only_input
from qsdb.api.state_pictures import captions, example_of, shown_states
from qsdb.errors import InputError
from qsdb.files import PathLike, Paths, listed
from qsdb.ids import is_structure_name
from qsdb.outputs import check_unused, replacing
from qsdb.plots.panels import Panel, panel_figure
from qsdb.plots.saving import FORMATS, save
from qsdb.plots.wording import readable
from qsdb.row_text import capitalised
from qsdb.store.connection import Database, as_database
from qsdb.store.light import check_whole
from qsdb.store.proteins import is_pdb_style
from qsdb.store.states import load_states

MAX_PANELS = 12


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """Structures side by side. In a notebook it shows itself."""

    panels: list[Panel]

    @cached_property
    def figure(self) -> Figure:
        return panel_figure(self.panels)

    def __repr__(self) -> str:
        return f"<View of {', '.join(each.title for each in self.panels)}>"

    def _repr_png_(self) -> bytes:
        self.figure.savefig(stream := io.BytesIO(), format="png", dpi=100)
        return stream.getvalue()


class _Subject(NamedTuple):
    exhibit: Exhibit
    title: str
    caption: str = ""


def view(
    *subjects: Paths, output: PathLike | None = None, db: Database | PathLike | None = None, overwrite: bool = False
) -> View:
    """Structures side by side, in one orientation and with one colour for each protein.

    Each is a file, a stored assembly (`4hhb-1`, `4hhb:best`), an interface (`4hhb-i2`) or a state; or a protein or a
    complex, for its supported states. `output` is a .png, .svg or .pdf, or a .cif for the coordinates of one structure.
    """
    names = [os.fspath(each) for each in listed(*subjects)]
    if not 1 <= len(names) <= MAX_PANELS:
        raise InputError(f"give from 1 to {MAX_PANELS} structures to view, not {len(names)}")
    path = None if output is None else Path(output).expanduser()
    if path is not None:
        if path.suffix[1:].lower() not in (*FORMATS, "cif"):
            raise InputError(f"cannot write {output}; end its name with one of: .{', .'.join(FORMATS)}, .cif")
        check_unused(path, overwrite=overwrite)
    database = None if all(map(_is_file, names)) else as_database(db)
    found: list[_Subject] = []
    for name in names:
        found += _stored(database, name) if database and not _is_file(name) else [_of_file(name)]
    found = found[:MAX_PANELS]
    exhibits = [each.exhibit for each in found]
    scenes = Gallery.of(database, exhibits).aligned(exhibits)
    made = View([Panel(each.title, each.caption, scene) for each, scene in zip(found, scenes, strict=True)])
    if path is not None and path.suffix.lower() == ".cif":
        if database and exhibits[0].entry_id:
            check_whole(database.connection)
        if len(exhibits) > 1:
            raise InputError(f"{path} can hold one structure; choose from: {', '.join(each.name for each in exhibits)}")
        with replacing(path, overwrite=overwrite) as scratch:
            scratch.write_text(exhibits[0].mmcif(), encoding="utf-8")
    elif path is not None:
        save(made.figure, path, overwrite=overwrite)
    return made


def _is_file(subject: str) -> bool:
    """Whether it is meant as one, perhaps with a pose or an assembly after it."""
    name = re.sub(r"(#\d+)?(:\w+)?$", "", subject)
    return is_structure_name(name) or os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def _of_file(name: str) -> _Subject:
    given = only_input(load_inputs(name))
    log_notes([given])
    return _Subject(Exhibit(given.name, given.structure, given.assembly()), Path(given.name).name)


def _stored(database: Database, name: str) -> list[_Subject]:
    if database.find_entry(name) or is_pdb_style(name) or database.format == 1:
        exhibit = stored_exhibit(database, name)
        return [_Subject(exhibit, exhibit.name, shorten(readable(exhibit.structure.title), 110, placeholder="…"))]
    rows = load_states(database, name).rows
    states = rows.filter(state_id=name.strip().lower()).to_dicts() or shown_states(rows)
    states = states[:MAX_PANELS]
    exhibits = stored_exhibits(database, list(map(example_of, states)))
    return [
        _Subject(exhibit, capitalised(state["label"]), "\n".join(lines))
        for exhibit, state, lines in zip(exhibits, states, captions(database, states), strict=True)
    ]
