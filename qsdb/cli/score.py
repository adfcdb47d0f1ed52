"""The score command."""

from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import BreaksOption, DbOption, Format, FormatOption, OverwriteOption
from qsdb.cli.output import print_rows


def score(
    a: Annotated[
        str,
        typer.Argument(
            metavar="A", help="FILE, FILE:2, FILE:asu, the pose FILE#2, a stored assembly such as 4hhb-1, or a state."
        ),
    ],
    others: Annotated[
        list[str],
        typer.Argument(
            metavar="B...", help="The same, or folders and archives; each, and each pose, is scored against A."
        ),
    ],
    proteins_only: Annotated[
        bool, typer.Option("--proteins-only", help="Leave out peptides and nucleic acids, as stored scores do.")
    ] = False,
    min_length: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Leave out chains with fewer observed residues; by default 6 amino acids or 4 nucleotides, "
            "or 20 with --proteins-only.",
        ),
    ] = None,
    mapping: Annotated[
        str | None, typer.Option(metavar="A:X,B:Y", help="Pair these chains of A with those of B, and no others.")
    ] = None,
    by_position: Annotated[
        bool,
        typer.Option("--by-position", help="Pair residues by their place in the chain, as for designed backbones."),
    ] = False,
    breaks: BreaksOption = None,
    superpose: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Lay one B on A, with a .pml or .cxc script of the contacts that differ."),
    ] = None,
    db: DbOption = None,
    format: FormatOption = Format.table,
    overwrite: OverwriteOption = False,
) -> None:
    """QS-score and chain mapping of two assemblies, or of many against one."""
    from qsdb.api.score import score_rows

    rows = score_rows(
        a,
        *others,
        db=db,
        proteins_only=proteins_only,
        min_length=min_length,
        mapping=mapping,
        by_position=by_position,
        breaks=breaks,
        superpose=superpose,
        overwrite=overwrite,
    )
    print_rows(rows, format)
    if errors := [row["error"] for row in rows if row.get("error")]:
        raise qsdb.InputError(f"{len(errors)} of {len(rows)} could not be scored; the first: {errors[0]}")


COMMANDS = (score,)
