"""The commands that show structures: view and serve."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, OverwriteOption


def view(
    subjects: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Files, or stored entries or assemblies such as 4hhb-1.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The picture: .png, .svg or .pdf.")],
    db: DbOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """A picture of structures side by side, with one colour for each protein."""
    qsdb.view(*subjects, output=output, db=db, overwrite=overwrite)
    print(f"Wrote {output}", file=sys.stderr)


COMMANDS = (view,)
