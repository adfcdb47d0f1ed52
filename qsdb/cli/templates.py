"""The commands that look for homologues: templates and search."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, JobsOption
from qsdb.cli.output import print_parts, print_rows

if TYPE_CHECKING:
    import polars as pl

SHOWN_STRUCTURES = 8
SHOWN_TEMPLATES = 10

QueryArgument = Annotated[
    str,
    typer.Argument(metavar="FASTA", help="One complex: a file, a sequence, a UniProt accession, or - for stdin."),
]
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
    fasta: QueryArgument,
    msa: MsaOption = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Each record is a query of its own; colons separate its chains.")
    ] = False,
    max_identity: MaxIdentityOption = 1.0,
    min_identity: Annotated[float, typer.Option(metavar="X", help="Ignore chains less identical than this.")] = 0.0,
    min_coverage: Annotated[
        float, typer.Option(metavar="X", help="Ignore chains that cover less of a whole query sequence.")
    ] = 0.0,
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
    """The likely quaternary structures of a protein or complex, region by region, and its templates."""
    from qsdb.api.lookup_batches import ranked_templates
    from qsdb.api.queries import read_queries
    from qsdb.api.templates import make_limits, shortened

    limits = make_limits(max_identity, min_identity, min_coverage, e_value, released_before, threshold)
    database = qsdb.open(db)
    queries = read_queries("/dev/stdin" if fasta == "-" else fasta, database, batch=batch, msa=msa or ())
    answers = ranked_templates(database, queries, limits, ranker, jobs)
    if format is not Format.table:
        print_parts((shortened(rows, summary, limit) for rows in answers), format)
        return
    for rows in filter(len, answers):
        _print_structures(rows, limit)
        if not summary:
            _print_templates(rows, limit)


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


def _print_structures(rows: "pl.DataFrame", limit: int | None) -> None:
    import polars as pl

    from qsdb.templates.summary import likely_structures, verdict

    structures = likely_structures(rows)
    rank = pl.struct(pl.col("geometry") > 1, -pl.col("support"), order="geometry").rank("ordinal").over("region")
    shown = structures.filter(rank <= (limit or _share(SHOWN_STRUCTURES, rows)))
    columns = (
        *("region", "geometry", "stoichiometry", "support", "templates", "crystal_forms", "sequence_clusters"),
        *(shown["assembly_id"].alias("best_template"), "assembly_composition", "identity"),
        *(_cut(shown["partners"], 28), _cut(shown["ligands"], 16), _cut(shown["title"], 32)),
    )
    title = "\n".join([*verdict(rows), "", f"Quaternary structures ({len(shown)} of {len(structures)})"])
    print_rows(shown.select(columns), Format.table, title=title)


def _print_templates(rows: "pl.DataFrame", limit: int | None) -> None:
    shown = rows.group_by("region", maintain_order=True).head(limit or _share(SHOWN_TEMPLATES, rows))
    columns = (
        *("region", "assembly_id", _cut(shown["query_ranges"], 32), "identity", "coverage", "stoichiometry"),
        *("assembly_composition", "geometry", "consensus_geometry", "doubt", "predicted_qs"),
    )
    print_rows(shown.select(columns), Format.table, title=f"Templates, best first ({len(shown)} of {len(rows)})")


def _share(count: int, rows: "pl.DataFrame") -> int:
    """The rows of a table for each region."""
    return max(count // rows["region"].n_unique(), 3)


def _cut(texts: "pl.Series", width: int) -> "pl.Series":
    return texts.str.replace(rf"(?s)^(.{{{width - 1}}}).{{2,}}$", "${1}…")


COMMANDS = (templates, search)
