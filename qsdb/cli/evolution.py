"""The msa, fingerprint and couplings commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import DbOption, Format, FormatOption, JobsOption, OverwriteOption
from qsdb.cli.output import print_rows


class Method(StrEnum):
    psicov = "psicov"
    dca = "dca"


PlotOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the result, as .png, .svg or .pdf.")]


def msa(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="FASTA to search with; or, with no --sequence-db, alignments."),
    ],
    sequence_db: Annotated[Path | None, typer.Option(metavar="FILE", help="FASTA to search, gzipped or not.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PATH", help="The A3M file; with --each, a folder.")
    ] = None,
    each: Annotated[bool, typer.Option("--each", help="One alignment a sequence, with MMseqs2; no pairing.")] = False,
    e_value: Annotated[float, typer.Option(help="Include hits with this E-value or less.")] = 1e-20,
    coverage: Annotated[float, typer.Option(help="Include hits that cover this fraction of the query.")] = 0.7,
    rounds: Annotated[
        int | None, typer.Option(help="Rounds of search, at most; by default 8, or 3 with --each.")
    ] = None,
    polish: Annotated[
        bool, typer.Option("--polish", help="Drop distant sequences while the diversity rule holds.")
    ] = False,
    jobs: JobsOption = None,
    overwrite: OverwriteOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Build an alignment from a sequence database, or pair, polish and convert alignments."""
    rows = qsdb.msa(
        files,
        sequence_db=sequence_db,
        output=output,
        each=each,
        e_value=e_value,
        coverage=coverage,
        rounds=rounds,
        polish=polish,
        jobs=jobs,
        overwrite=overwrite,
    )
    print_rows(rows, format)


def fingerprint(
    structures: Annotated[
        list[str],
        typer.Argument(metavar="STRUCTURE...", help="FILE, FILE:2, FILE:asu, or a stored assembly such as 4hhb-1."),
    ],
    msa: Annotated[list[Path], typer.Option(metavar="FILE", help="An alignment; repeat it for each protein.")],
    interfaces: Annotated[bool, typer.Option("--interfaces", help="One curve for each distinct interface.")] = False,
    chains: Annotated[str | None, typer.Option(metavar="A,B", help="Only the interface of these two chains.")] = None,
    features: Annotated[bool, typer.Option("--features", help="Print each curve's four features instead.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="For the random patches.")] = 0,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    db: DbOption = None,
    format: FormatOption = Format.table,
) -> None:
    """PPI fingerprints: the conservation of an assembly's interfaces at each identity threshold."""
    rows = qsdb.fingerprint(
        structures,
        msa=msa,
        interfaces=interfaces,
        chains=None if chains is None else [name.strip() for name in chains.split(",")],
        features=features,
        seed=seed,
        plot=plot,
        overwrite=overwrite,
        db=db,
    )
    print_rows(rows, format)


def couplings(
    msa: Annotated[list[Path], typer.Argument(metavar="MSA...", help="An alignment; several are paired by species.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="Sparse inverse covariance, or pseudo-likelihood.")
    ] = Method.psicov,
    split: Annotated[int | None, typer.Option(help="The first chain's length, in a paired alignment.")] = None,
    interchain: Annotated[bool, typer.Option("--interchain", help="Only pairs between two chains.")] = False,
    top: Annotated[int | None, typer.Option(min=1, help="Only this many of the best pairs.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Score an alignment that is too shallow to trust.")] = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    format: FormatOption = Format.table,
) -> None:
    """Covarying pairs of columns, which predict contacts, best first."""
    rows = qsdb.couplings(
        msa,
        method=method.value,
        split=split,
        interchain=interchain,
        top=top,
        force=force,
        plot=plot,
        overwrite=overwrite,
    )
    print_rows(rows, format)


COMMANDS = (msa, fingerprint, couplings)
