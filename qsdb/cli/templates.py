"""The commands that look for homologues: templates and search."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, JobsOption
from qsdb.cli.output import print_rows

if TYPE_CHECKING:
    import polars as pl

SHOWN_STRUCTURES = 8
SHOWN_TEMPLATES = 10

MsaOption = Annotated[
    list[Path] | None,
    typer.Option("--msa", metavar="FILE", help="An alignment of a query sequence, to search by profile; repeatable."),
]
MaxIdentityOption = Annotated[
    float, typer.Option(metavar="X", help="Leave out assemblies with a chain more identical than this fraction.")
]
ReleasedOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Use only entries released before this day, as 2018-04-30.")
]


def templates(
    fasta: Annotated[
        str, typer.Argument(metavar="FASTA", help="The sequences of one complex: a file, a sequence, or - for stdin.")
    ],
    msa: MsaOption = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Each record is a query of its own; colons separate its chains.")
    ] = False,
    max_identity: MaxIdentityOption = 1.0,
    min_identity: Annotated[float, typer.Option(metavar="X", help="Ignore chains less identical than this.")] = 0.0,
    min_coverage: Annotated[
        float, typer.Option(metavar="X", help="Ignore chains that cover less of a query sequence.")
    ] = 0.25,
    e_value: Annotated[float, typer.Option(metavar="E", help="Ignore chains with a higher E-value.")] = 1e-3,
    released_before: ReleasedOption = None,
    threshold: Annotated[float, typer.Option("--threshold", "-t", help="QS-score to cut geometries at.")] = 0.5,
    ranker: Annotated[Path | None, typer.Option(metavar="DIR", help="A model from `qsdb train ranker`.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Only the best template of each structure.")] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Rows for each query; by default all, or a few in a table.")
    ] = None,
    db: DbOption = None,
    jobs: JobsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """The likely quaternary structures of a protein or complex, and its templates, best first."""
    from qsdb.templates.summary import likely_structures

    is_table = format is Format.table  # which counts all the rows, and shows a few
    rows = qsdb.templates(
        "/dev/stdin" if fasta == "-" else fasta,
        db=db,
        msa=msa or (),
        batch=batch,
        max_identity=max_identity,
        min_identity=min_identity,
        min_coverage=min_coverage,
        e_value=e_value,
        released_before=released_before,
        threshold=threshold,
        ranker=ranker,
        summary=summary and not is_table,
        limit=None if is_table else limit,
        jobs=jobs,
    )
    if is_table:
        for part in rows.partition_by("query"):
            _print_structures(part, likely_structures(part), limit or SHOWN_STRUCTURES)
            if not summary:
                _print_templates(part, limit or SHOWN_TEMPLATES)
    else:
        print_rows(rows, format)


def search(
    structure: Annotated[
        str, typer.Argument(metavar="STRUCTURE", help="FILE, FILE:2, FILE:asu, or a stored assembly such as 4hhb-1.")
    ],
    min_score: Annotated[float, typer.Option(metavar="X", help="Leave out assemblies with a lower qs_global.")] = 0.0,
    max_identity: MaxIdentityOption = 1.0,
    released_before: ReleasedOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Rows to print; by default all, or 20 in a table.")
    ] = None,
    db: DbOption = None,
    jobs: JobsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """The stored assemblies most like a structure or a predicted model, by QS-score."""
    rows = qsdb.search(
        structure, db=db, min_score=min_score, max_identity=max_identity, released_before=released_before, jobs=jobs
    )
    if format is not Format.table:
        print_rows(rows.head(limit) if limit else rows, format)
    elif len(rows):
        shown = rows.head(limit or 20)
        columns = ("assembly_id", "qs_global", "qs_best", "identity", "coverage", "stoichiometry", "^composition$")
        print_rows(shown.select(*columns, _cut(shown["mapping"], 32), _cut(shown["title"], 40)), format)
        if len(shown) < len(rows):
            print(f"{len(shown)} of {len(rows)} rows; --limit or --format csv gives more.", file=sys.stderr)


def _print_structures(rows: "pl.DataFrame", structures: "pl.DataFrame", limit: int) -> None:
    from qsdb.templates.summary import verdict

    shown = structures.top_k(limit, by=[structures["geometry"] == 1, "support", -structures["geometry"]]).sort(
        "geometry"
    )
    counts = ("support", "templates", "crystal_forms", "sequence_clusters")
    named = shown["assembly_id"].alias("best_template")
    print_rows(
        shown.select(
            "geometry",
            "stoichiometry",
            *counts,
            named,
            "^assembly_composition$",
            "identity",
            "other_chains",
            _cut(shown["title"], 32),
        ),
        Format.table,
        title=f"{verdict(rows)}\n\nQuaternary structures ({len(shown)} of {len(structures)})",
    )


def _print_templates(rows: "pl.DataFrame", limit: int) -> None:
    shown = rows.head(limit)
    shape = (
        "assembly_id",
        "identity",
        "coverage",
        "chain_count",
        "stoichiometry",
        "^assembly_composition$",
        "geometry",
    )
    title = f"Templates, best first ({len(shown)} of {len(rows)})"
    print_rows(shown.select(*shape, "^consensus_.*$", "predicted_qs"), Format.table, title=title)


def _cut(texts: "pl.Series", width: int) -> "pl.Series":
    return texts.str.replace(rf"(?s)^(.{{{width - 1}}}).{{2,}}$", "${1}…")


COMMANDS = (templates, search)
