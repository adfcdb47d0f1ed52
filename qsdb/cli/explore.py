"""The commands that show structures: view and serve."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, OverwriteOption


def view(
    subjects: Annotated[
        list[str],
        typer.Argument(
            metavar="ID...", help="Files, assemblies (4hhb-1, 4hhb:best), interfaces (4hhb-i2), states or proteins."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The picture (.png, .svg, .pdf), or one structure (.cif)."),
    ],
    db: DbOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """A picture of structures side by side, in one orientation and with one colour for each protein."""
    qsdb.view(*subjects, output=output, db=db, overwrite=overwrite)
    print(f"Wrote {output}", file=sys.stderr)


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="To listen on. With any other, whoever reaches it can read the database."),
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that browsers may call it by; repeatable.")
    ] = None,
    db: DbOption = None,
) -> None:
    """Explore the database in a browser, with the structures in 3D."""
    qsdb.serve(db=db, port=port, host=host, allow_host=allow_host or ())


COMMANDS = (view, serve)
