"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"


BreaksOption = Annotated[
    Literal["split", "join"] | None,
    typer.Option(
        case_sensitive=False,
        help="Read a long break under one chain id as the start of a chain (split) or as a missing loop (join).",
    ),
]
DbOption = Annotated[
    Path | None, typer.Option("--db", metavar="FILE", help="The database; by default QSDB_DB, or else qsdb.duckdb.")
]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
JobsOption = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Cores to use; by default all.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace output that exists.")]
OrganismOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only what has a protein of this organism: human, E. coli or 9606.")
]
