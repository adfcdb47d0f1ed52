"""The train ranker command."""

from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, JobsOption, OverwriteOption
from qsdb.cli.output import print_rows

_SHOWN = ("has_msa", "state", "targets", "ranking", "incorrect", "low", "medium", "high", "high_from", "high_to")


def train(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="For the ranker, its tables and the plots.")
    ] = None,
    sequence_db: Annotated[
        Path | None, typer.Option(metavar="FASTA", help="Also train with alignments, searched for in these sequences.")
    ] = None,
    max_targets: Annotated[int, typer.Option(min=1, metavar="N", help="Of more targets, use a sample.")] = 3000,
    folds: Annotated[int, typer.Option(min=2, help="Folds, which never split a family.")] = 5,
    compare: Annotated[bool, typer.Option(help="Measure the paper's SVM and co-evolution too.")] = True,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the sample, the folds and the models.")] = 0,
    db: DbOption = None,
    jobs: JobsOption = None,
    overwrite: OverwriteOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Train the template ranker on a database, and compare it with other rankings as the paper's Figure 6 does."""
    rows = qsdb.train_ranker(
        db,
        output=output,
        sequence_db=sequence_db,
        max_targets=max_targets,
        folds=folds,
        compare=compare,
        seed=seed,
        jobs=jobs,
        overwrite=overwrite,
    )
    print_rows(rows.select(*_SHOWN, "gap_closed", "oligomeric") if format is Format.table else rows, format)
