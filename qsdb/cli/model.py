"""The model command."""

from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, OverwriteOption
from qsdb.cli.output import print_rows
from qsdb.cli.templates import MaxIdentityOption, MsaOption, QueryArgument, ReleasedOption


def model(
    fasta: QueryArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model, as .cif or .pdb.")],
    region: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="A region from `qsdb templates`; by default the best covered."),
    ] = None,
    template: Annotated[
        str | None, typer.Option(metavar="ID", help="Build on this entry or assembly, and not on the best-ranked.")
    ] = None,
    stoichiometry: Annotated[
        str | None, typer.Option(metavar="A2B2", help="Use only templates with these copies of sequences A, B...")
    ] = None,
    msa: MsaOption = None,
    max_identity: MaxIdentityOption = 1.0,
    released_before: ReleasedOption = None,
    ranker: Annotated[Path | None, typer.Option(metavar="DIR", help="A ranker from `qsdb train ranker`.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the sampling of loops.")] = 0,
    db: DbOption = None,
    overwrite: OverwriteOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Build an all-atom homology model of a protein or complex on its best template."""
    rows = qsdb.model(
        "/dev/stdin" if fasta == "-" else fasta,
        output,
        db=db,
        region=region,
        template=template,
        stoichiometry=stoichiometry,
        msa=msa or (),
        max_identity=max_identity,
        released_before=released_before,
        ranker=ranker,
        seed=seed,
        overwrite=overwrite,
    )
    print_rows(rows, format)


COMMANDS = (model,)
