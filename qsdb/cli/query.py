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
    id: Annotated[str, typer.Argument(metavar="ID", help="An entry, such as 4hhb, or a sequence cluster.")],
    threshold: Annotated[float, typer.Option("--threshold", "-t", help="QS-score to cut at.")] = 0.5,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """An entry, its assemblies, and the other quaternary structures of the same proteins."""
    rows = qsdb.open(db).show(id, threshold=threshold)
    if format is Format.table:
        print_entry(rows)
    else:
        print_rows(rows, format)


def changes(db: DbOption = None, format: FormatOption = Format.table) -> None:
    """What the last update added, revised and removed, and which quaternary structures are new."""
    print_rows(qsdb.open(db).changes(), format)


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


def print_entry(rows: "pl.DataFrame") -> None:
    import polars as pl

    own, others = rows.filter("is_own"), rows.filter(~rows["is_own"])
    if not len(own):
        print("The entry has no assembly that could be built; `qsdb sql 'from skipped'` says why.")
        return
    entry = own.row(0, named=True)
    facts = [entry["title"], entry["method"], entry["resolution"] and f"{entry['resolution']} Å"]
    shape = (
        "assembly_id",
        "stoichiometry",
        "symmetry",
        "is_author",
        "qs_cluster",
        pl.col("qs_cluster_entries").alias("entries"),
    )
    print_rows(
        own.select(*shape, "cluster_id"), Format.table, title=f"{entry['entry_id']}: {'; '.join(filter(None, facts))}"
    )
    if len(others):
        examples = others.select(*shape, "qs_to_entry", others["title"].str.slice(0, 60))
        print_rows(examples, Format.table, title="Other quaternary structures of the same proteins")
    else:
        print("The database has no other quaternary structure of the same proteins.\n")


COMMANDS = (stats, show, changes, sql, check)
