"""The classify and assemble commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import BreaksOption, DbOption, Format, FormatOption, OverwriteOption
from qsdb.cli.output import print_rows

MethodOption = Annotated[
    str | None,
    typer.Option(
        metavar="xray|other",
        callback=lambda text: text and text.lower().replace("-", ""),  # X-ray, as `stats` takes it
        help="xray: a crystal structure, whose B-factors are used. other: no crystal. By default, what the file says.",
    ),
]
MsaOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="An alignment to add its evidence; repeat it for each protein."),
]
ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model from `qsdb train classifier`.")]


def classify(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Files, folders, archives or stored entries; FILE:2 for one assembly, FILE#2 for one pose.",
        ),
    ],
    msa: MsaOption = None,
    method: MethodOption = None,
    model: ModelOption = None,
    features: Annotated[bool, typer.Option("--features", help="Add a column for every feature.")] = False,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a PyMOL (.pml) or ChimeraX (.cxc) script.")
    ] = None,
    interface: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="The script's interface, as 3 for 4hhb-i3 or j1 for 1lcd-j1; by default the likeliest."
        ),
    ] = None,
    breaks: BreaksOption = None,
    overwrite: OverwriteOption = False,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Tell biological interfaces from crystal contacts."""
    from qsdb.cli.verdicts import print_interfaces

    rows = qsdb.classify(
        sources,
        msa=msa or (),
        method=method,
        model=model,
        features=features,
        script=script,
        interface=interface,
        breaks=breaks,
        overwrite=overwrite,
        db=db,
    )
    if format is Format.table and not features:
        print_interfaces(rows)
    else:
        print_rows(rows, format)
    if "error" in rows:
        errors = rows["error"].drop_nulls()
        raise qsdb.InputError(f"{len(errors)} of the inputs could not be classified; the first: {errors[0]}")


def assemble(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A crystal structure, or a stored entry.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.cif", help="Write the whole assembly.")
    ] = None,
    assembly: Annotated[int, typer.Option(min=1, help="Which to write, where the crystal holds several.")] = 1,
    runner_up: Annotated[int, typer.Option(min=0, metavar="N", help="Give that runner-up, not the answer.")] = 0,
    msa: MsaOption = None,
    method: MethodOption = None,
    model: ModelOption = None,
    breaks: BreaksOption = None,
    overwrite: OverwriteOption = False,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Predict the biological assembly from the crystal alone."""
    from qsdb.cli.verdicts import print_assemblies

    rows = qsdb.assemble(
        source,
        output=output,
        assembly=assembly,
        runner_up=runner_up,
        msa=msa or (),
        method=method,
        model=model,
        breaks=breaks,
        overwrite=overwrite,
        db=db,
    )
    if format is Format.table:
        print_assemblies(rows)
    else:
        print_rows(rows, format)
    if output:
        print(f"Wrote {output}", file=sys.stderr)


COMMANDS = (classify, assemble)
