"""The commands that read a database: stats, show, changes, sql and check."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption
from qsdb.cli.output import print_rows

if TYPE_CHECKING:
    import polars as pl


def stats(
    threshold: Annotated[
        list[float] | None,
        typer.Option("--threshold", "-t", help="QS-score to cut at; by default 0.5; repeatable."),
    ] = None,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Heterogeneity: the share of sequence clusters with more than one quaternary structure."""
    rows = qsdb.open(db).stats(threshold or 0.5)
    if format is Format.table:
        print_stats(rows)
    else:
        print_rows(rows, format)


def show(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="An entry such as 4hhb, a sequence cluster, an accession or a name.")
    ],
    threshold: Annotated[float, typer.Option("--threshold", "-t", help="QS-score to cut at.")] = 0.5,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """An entry and the other quaternary structures of its proteins, or those of a protein."""
    from qsdb.cli.showing import print_entry, print_protein
    from qsdb.store import showing

    rows, protein = showing.show(qsdb.open(db), id, threshold)
    if format is not Format.table:
        print_rows(rows, format)
    elif protein:
        print_protein(protein, rows)
    else:
        print_entry(rows)


def changes(db: DbOption = None, format: FormatOption = Format.table) -> None:
    """What the last update added, revised and removed, and which quaternary structures are new."""
    from qsdb.store.labels import in_reading_order

    rows = qsdb.open(db).changes()
    print_rows(in_reading_order(rows) if format is Format.table else rows, format)


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL, or - to read it from standard input.")],
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Run any query, read-only."""
    from qsdb.store.connection import printable_rows

    if query == "-":
        try:
            query = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise qsdb.InputError("the query is not UTF-8 text; save it as plain text in UTF-8") from None
    print_rows(printable_rows(qsdb.open(db), query), format)


def check(db: DbOption = None, format: FormatOption = Format.table) -> None:
    """Run the integrity queries, and fail if any finds a fault."""
    rows = qsdb.open(db).check()
    print_rows(rows, format)
    if rows["faults"].sum():
        raise qsdb.DatabaseError("the database breaks its own rules; build a new one from the source files")


def print_stats(rows: "pl.DataFrame") -> None:
    parts = {
        "Sequence clusters with two or more oligomers": ("sequence_clusters", "heterogeneous", "fraction"),
        "By number of QS clusters": ("^share_.*$",),
        "Fraction heterogeneous, counted in other ways": ("^.*_fraction$",),
    }
    for title, columns in parts.items():
        print_rows(rows.select("threshold", *columns), Format.table, title=title)


COMMANDS = (stats, show, changes, sql, check)
