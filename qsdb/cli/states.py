"""The commands on heterogeneity: stats and states."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, OrganismOption, OverwriteOption
from qsdb.cli.output import print_rows
from qsdb.row_text import cell_text

if TYPE_CHECKING:
    import polars as pl

SHOWN_COMPLEXES = 30
SHOWN_OF_A_PROTEIN = 8  # complexes
SHOWN_STATES = 12
SHOWN_ENTRIES = 6
SHOWN_LINES = 4  # of a state's relations, and of its factors

MethodOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this method: x-ray, em, nmr...")]
SinceOption = Annotated[int | None, typer.Option(metavar="YEAR", help="Only entries released in or after it.")]
UntilOption = Annotated[int | None, typer.Option(metavar="YEAR", help="Only entries released in or before it.")]


class Category(StrEnum):
    year = "year"
    method = "method"
    taxon = "taxon"


def stats(
    threshold: Annotated[
        list[float] | None,
        typer.Option("--threshold", "-t", help="QS-score to cut at; by default 0.5; repeatable."),
    ] = None,
    by: Annotated[Category | None, typer.Option(case_sensitive=False, help="Give a row for each of these.")] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--ids", "--id", metavar="ID,...", help="Only these entries or proteins.")
    ] = None,
    ids_from: Annotated[Path | None, typer.Option(metavar="FILE", help="Only those that this file lists.")] = None,
    query: Annotated[str | None, typer.Option(metavar="SQL", help="Only the entry_id that it returns.")] = None,
    organism: OrganismOption = None,
    method: MethodOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it too, as .png, .svg or .pdf.")] = None,
    db: DbOption = None,
    format: FormatOption = Format.table,
    overwrite: OverwriteOption = False,
) -> None:
    """Heterogeneity: the shares of sequence clusters and of complexes with more than one quaternary structure."""
    rows = qsdb.stats(
        threshold or 0.5,
        by=by and by.value,
        ids=ids,
        ids_from=ids_from,
        query=query,
        organism=organism,
        method=method,
        since=since,
        until=until,
        plot=plot,
        db=db,
        overwrite=overwrite,
    )
    if format is Format.table and not by:
        print_stats(rows)
    else:
        print_rows(rows, format)


def states(
    protein: Annotated[
        str | None, typer.Argument(metavar="[PROTEIN]", help="An accession, a name, an entry, a complex or a state.")
    ] = None,
    organism: OrganismOption = None,
    method: MethodOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """The states of a protein and what sets them apart; with none, the complexes that have several."""
    rows = qsdb.states(protein, organism=organism, method=method, since=since, until=until, db=db)
    if format is not Format.table:
        print_rows(rows, format)
    elif protein is None:
        _print_ranking(rows)
    else:
        complexes = rows.partition_by("complex_id")
        for each in complexes[:SHOWN_OF_A_PROTEIN]:
            _print_complex(each)
        if len(complexes) > SHOWN_OF_A_PROTEIN:
            print(f"It is in {len(complexes) - SHOWN_OF_A_PROTEIN:,} more complexes; --format csv gives all.")
        if any(rows["factors"].list.len()):
            print("Factors count crystal forms, against the other states'. Unless associated, chance may explain them.")


def print_stats(rows: "pl.DataFrame") -> None:
    from qsdb.store.subsets import describe_heterogeneity

    print(describe_heterogeneity(rows.row(0, named=True)), end="\n\n")
    parts = {
        "Sequence clusters with two or more oligomers": ("sequence_clusters", "heterogeneous", "fraction"),
        "By number of QS clusters": ("^share_.*$",),
        "Fraction heterogeneous, counted in other ways": ("^(author|between_entries|with_monomers)_fraction$",),
    }
    for title, columns in parts.items():
        print_rows(rows.select("threshold", *columns), Format.table, title=title)
    if "complexes" in rows.columns:
        supported = rows.select("complexes", "multistate_complexes", "supported_fraction").head(1)
        print_rows(supported, Format.table, title="Complexes that two or more entries support")


def _print_ranking(rows: "pl.DataFrame") -> None:
    import polars as pl

    if not len(rows):
        print("No complex has more than one supported state.")
        return
    title = f"{len(rows):,} with several supported states; `qsdb states EXAMPLE` says more"
    if len(rows) > SHOWN_COMPLEXES:
        title += f". The {SHOWN_COMPLEXES} best attested follow; --format csv gives all"
    shown = rows.head(SHOWN_COMPLEXES).select(
        pl.col("name").str.slice(0, 44),
        entries="entry_count",
        example=pl.col("examples").list.first(),
        states=pl.col("states").list.join("; ").str.slice(0, 60),
        relations=pl.col("relations").list.join(", "),
        associated=pl.col("associations").list.head(SHOWN_LINES).list.join(", "),
    )
    print_rows(shown, Format.table, title=title)


def _print_complex(rows: "pl.DataFrame") -> None:
    supported, others = rows.filter("is_supported"), rows.filter(is_supported=False)
    count = f"{len(supported) or 'no'} supported state{'' if len(supported) == 1 else 's'}"
    lines = [f"{rows['complex'][0]} ({rows['complex_id'][0]}): {count}"]
    for row in supported.head(SHOWN_STATES).iter_rows(named=True):
        example = row["example_assembly_id"] if row["is_deposited"] else f"one chain of {row['example_assembly_id']}"
        lines.append(f"  {row['label']} ({row['state_id']}): {row['symmetry']}, such as {example}; {_support(row)}")
        for told in (row["relations"], row["factors"]):
            lines += [f"      {text}" for text in told[:SHOWN_LINES]]
        if (more := len(row["factors"]) - SHOWN_LINES) > 0:
            lines.append(f"      and {more:,} more in state_factors")
    if len(supported) > SHOWN_STATES:
        lines.append(f"  and {len(supported) - SHOWN_STATES:,} more; --format csv gives all")
    if len(others):
        listed = [f"{a} ({b})" for a, b in others.select("example_assembly_id", "stoichiometry").head(8).rows()]
        if len(others) > len(listed):
            listed.append(f"and {len(others) - len(listed):,} more")
        lines.append(f"  Deposited, but no entry's confident best assembly: {', '.join(listed)}")
    print("\n".join(map(cell_text, lines)), end="\n\n")


def _support(row: dict[str, Any]) -> str:
    ids, forms = row["supporting_entry_ids"], row["supporting_form_count"]
    if len(ids) == 1:
        return "1 entry"
    listed = " ".join(ids[:SHOWN_ENTRIES]) + (" ..." if len(ids) > SHOWN_ENTRIES else "")
    return f"{len(ids):,} entries in {forms:,} crystal form{'' if forms == 1 else 's'}: {listed}"


COMMANDS = (stats, states)
