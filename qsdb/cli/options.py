"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"


DbOption = Annotated[
    Path | None, typer.Option("--db", metavar="FILE", help="The database; by default QSDB_DB, or else qsdb.duckdb.")
]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
JobsOption = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Cores to use; by default all.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace output that exists.")]
