"""The commands that read a database: show, changes, sql and check."""

import re
import sys
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption
from qsdb.cli.output import print_rows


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

    database = qsdb.open(db)
    rows, protein = showing.show(database, id, threshold)
    if format is not Format.table:
        print_rows(rows, format)
    elif protein:
        print_protein(protein, rows)
    else:
        print_entry(database, rows)


def changes(db: DbOption = None, format: FormatOption = Format.table) -> None:
    """What the last update added, revised and removed, which states are new, and what it merged or split."""
    from qsdb.cli.showing import print_changes
    from qsdb.store.states import load_regroupings

    database = qsdb.open(db)
    if format is Format.table:
        print_changes(database.changes(), load_regroupings(database))
    else:
        print_rows(database.changes(), format)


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
    elif re.fullmatch(r"\S+\.sql", query):
        raise qsdb.InputError(f"give the query itself, or read its file with `qsdb sql - < {query}`")
    print_rows(printable_rows(qsdb.open(db), query), format)


def check(db: DbOption = None, format: FormatOption = Format.table) -> None:
    """Run the integrity queries, and fail if any finds a fault."""
    rows = qsdb.open(db).check()
    print_rows(rows, format)
    if rows["faults"].sum():
        raise qsdb.DatabaseError("the database breaks its own rules; build a new one from the source files")


COMMANDS = (show, changes, sql, check)
