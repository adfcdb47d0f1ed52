"""The train classifier command."""

from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.interfaces import MethodOption
from qsdb.cli.options import Format, FormatOption, OverwriteOption
from qsdb.cli.output import print_rows


def train(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="CSV or TSV with the columns file and label.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="For the model, predictions and plots.")
    ] = None,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also train on this database's trusted assemblies.")
    ] = None,
    assemblies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More assemblies to trust: columns entry_id and assembly.")
    ] = None,
    method: MethodOption = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds, which never split a family.")] = 5,
    compare: Annotated[bool, typer.Option(help="Measure the paper's random forest and SVM too.")] = True,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the folds and the models.")] = 0,
    overwrite: OverwriteOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Train and cross-validate the interface classifier on labelled interfaces."""
    rows = qsdb.train_classifier(
        labels,
        output=output,
        db=db,
        assemblies=assemblies,
        method=method,
        folds=folds,
        compare=compare,
        seed=seed,
        overwrite=overwrite,
    )
    print_rows(rows, format)
