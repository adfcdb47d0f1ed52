"""The commands that write files for other programs and for people: export and report."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, JobsOption, OrganismOption, OverwriteOption
from qsdb.cli.output import print_rows
from qsdb.cli.templates import MaxIdentityOption, MsaOption, ReleasedOption
from qsdb.row_text import counted

SHOWN_FILES = 50

ThresholdOption = Annotated[float, typer.Option("--threshold", "-t", help="QS-score to cut QS clusters at.")]


class TableFormat(StrEnum):
    parquet = "parquet"
    csv = "csv"
    tsv = "tsv"


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write into.")],
    format: Annotated[TableFormat, typer.Option(case_sensitive=False, help="Of the tables.")] = TableFormat.parquet,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Write these tables or views, or `all`.")
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option("--ids", "--id", metavar="ID,...", help="Select these entries, assemblies, accessions or names."),
    ] = None,
    ids_from: Annotated[Path | None, typer.Option(metavar="FILE", help="Select those that this file lists.")] = None,
    cluster: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,...", help="Select these sequence clusters, or those of entries or proteins."),
    ] = None,
    protein: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Select what holds these accessions or names.")
    ] = None,
    state: Annotated[
        list[str] | None,
        typer.Option(metavar="ID,...", help="Select these states or complexes, or the states of these assemblies."),
    ] = None,
    organism: OrganismOption = None,
    query: Annotated[
        str | None, typer.Option(metavar="SQL", help="Select the assembly_id, entry_id or cluster_id that it returns.")
    ] = None,
    best: Annotated[bool, typer.Option("--best", help="Select only the best assembly of each entry.")] = False,
    non_redundant: Annotated[
        bool, typer.Option("--non-redundant", help="Select one assembly for each QS cluster.")
    ] = False,
    per_state: Annotated[
        bool, typer.Option("--per-state", help="Select one assembly for each supported state.")
    ] = False,
    threshold: ThresholdOption = 0.5,
    fasta: Annotated[bool, typer.Option("--fasta", help="Write the sequences of the chains.")] = False,
    mmcif: Annotated[bool, typer.Option("--mmcif", help="Write each assembly's coordinates.")] = False,
    trees: Annotated[bool, typer.Option("--trees", help="Write each cluster's QS matrix and Newick tree.")] = False,
    split: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Write a train/test split with this share for testing.")
    ] = None,
    identity: Annotated[float, typer.Option(metavar="X", help="Chains this identical stay on one side.")] = 0.3,
    seed: Annotated[int, typer.Option(help="Of the split.")] = 0,
    db: DbOption = None,
    jobs: JobsOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write one file per table, or a selection, sequences, coordinates, trees or a train/test split."""
    files = qsdb.export(
        folder,
        db=db,
        format=format.value,
        tables=_items(table),
        ids=ids,
        ids_from=ids_from,
        clusters=cluster,
        proteins=protein,
        states=state,
        organism=organism,
        query=query,
        best=best,
        non_redundant=non_redundant,
        per_state=per_state,
        threshold=threshold,
        fasta=fasta,
        mmcif=mmcif,
        trees=trees,
        split=split,
        identity=identity,
        seed=seed,
        jobs=jobs,
        overwrite=overwrite,
    )
    print_rows(files.head(SHOWN_FILES), Format.table)
    print(f"Wrote {counted(len(files), 'file')} and manifest.json to {folder}", file=sys.stderr)


def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page (.html), or its first plot (.png, .svg).")
    ],
    subject: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]", help="A cluster, entry, assembly, accession or name, or a FASTA file to find templates of."
        ),
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write every plot here, as PNG and SVG.")
    ] = None,
    threshold: ThresholdOption = 0.5,
    msa: MsaOption = None,
    max_identity: MaxIdentityOption = 1.0,
    released_before: ReleasedOption = None,
    db: DbOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """One self-contained page with plots: of the database, a protein, a sequence cluster or a template lookup."""
    qsdb.report(
        subject,
        output=output,
        plots=plots,
        db=db,
        threshold=threshold,
        msa=msa or (),
        max_identity=max_identity,
        released_before=released_before,
        overwrite=overwrite,
    )
    print(f"Wrote {output}", file=sys.stderr)


def _items(options: list[str] | None) -> list[str]:
    """Values given one to an option, or several with commas between them."""
    items = (item.strip() for option in options or () for item in option.split(","))
    return [item for item in items if item]


COMMANDS = (export, report)
