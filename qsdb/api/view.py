"""Pictures of assemblies."""

import io
from dataclasses import dataclass
from functools import cached_property

from matplotlib.figure import Figure

from qsdb.api.gallery import Gallery
from qsdb.api.inputs import load_inputs, log_notes, only_input
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import check_unused
from qsdb.plots.panels import Panel, panel_figure
from qsdb.plots.saving import save
from qsdb.store.connection import Database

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


def view(
    *subjects: PathLike, output: PathLike | None = None, db: Database | PathLike | None = None, overwrite: bool = False
) -> View:
    """A picture of files or stored assemblies, with one colour for each protein. `output` is a .png, .svg or .pdf."""
    if not 1 <= len(subjects) <= MAX_PANELS:
        raise InputError(f"give from 1 to {MAX_PANELS} structures to view, not {len(subjects)}")
    if output is not None:
        check_unused(output, overwrite=overwrite)
    inputs = [only_input(load_inputs(each, db=db)) for each in subjects]
    log_notes(inputs)
    database = next((each.database for each in inputs if each.database), None)
    stored = [each.structure.entry_id for each in inputs if each.database]
    gallery, panels = Gallery(database, stored, [each.structure for each in inputs]), []
    for each in inputs:
        if not (scene := gallery.upright(each.structure, each.assembly())):
            raise InputError(f"{each.name} has no atoms to draw")
        panels.append(Panel(each.name, "", scene))
    made = View(panels)
    if output is not None:
        save(made.figure, output, overwrite=overwrite)
    return made
