"""The commands that write: demo, fetch, build and compile."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import qsdb
from qsdb.cli.options import BreaksOption, DbOption, Format, FormatOption, JobsOption, OverwriteOption
from qsdb.cli.output import print_rows
from qsdb.cli.states import print_stats


def demo(db: DbOption = None, jobs: JobsOption = None) -> None:
    """Build the bundled sample, and show what can be asked of it."""
    from qsdb.cli.showing import print_entry

    print("Building 22 entries.", file=sys.stderr)
    with qsdb.demo(db=db, jobs=jobs, progress=sys.stderr.isatty()) as database:
        print("\n$ qsdb stats")
        print_stats(database.stats())
        print("$ qsdb show 3o21")
        print_entry(database, database.show("3o21"))
        print("$ qsdb score 4zmj-1 8fae-1")
        print_rows(qsdb.score("4zmj-1", "8fae-1", db=database), Format.table)
        query = "select assembly_id, stoichiometry, symmetry from assemblies order by chain_count desc, 1 limit 4"
        print(f'\n$ qsdb sql "{query}"')
        print_rows(database.sql(query), Format.table)


def compile(jobs: JobsOption = None) -> None:
    """Compile all kernels now, as for a container image. Otherwise each command compiles its own on its first run."""
    qsdb.compile(jobs=jobs)


def fetch(
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="The folder of the mirror.")],
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Such as 4hhb or pdb_00004hhb.")] = None,
    id_list: Annotated[Path | None, typer.Option("--list", metavar="FILE", help="A file of ids.")] = None,
    all: Annotated[bool, typer.Option("--all", help="Follow the archive: new, revised and obsolete entries.")] = False,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The server; by default QSDB_BASE_URL, or else wwPDB's.")
    ] = None,
    connections: Annotated[int, typer.Option(help="Downloads at once.")] = 8,
    retries: Annotated[int, typer.Option(help="Further tries of a download that fails.")] = 4,
    format: FormatOption = Format.table,
) -> None:
    """Download entries, or keep a mirror current. With --all, only the changes are listed.

    Integrative entries are not mirrored.
    """
    rows = qsdb.fetch(
        ids or [],
        to=to,
        id_list=id_list,
        all=all,
        base_url=base_url,
        connections=connections,
        retries=retries,
        progress=sys.stderr.isatty(),
    )
    print_rows(rows.filter(rows["status"] != "present") if all else rows, format)
    if len(failed := rows.filter(status="failed")):
        entry_id, detail = failed.select("entry_id", "detail").row(0)
        raise qsdb.QsdbError(f"{len(failed):,} of {len(rows):,} could not be fetched; {entry_id}: {detail}")


def build(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="mmCIF or PDB files, or folders of them.")],
    db: DbOption = None,
    jobs: JobsOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the entries whose files have gone from these folders.")
    ] = False,
    max_removed: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Let --prune remove this many; by default a third, and 100 at most."),
    ] = None,
    breaks: BreaksOption = None,
    interfaces: Annotated[bool, typer.Option(help="Find and classify the interfaces of each lattice.")] = True,
    alignments: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Add evolutionary signals from these alignments.")
    ] = None,
    sequence_db: Annotated[
        Path | None, typer.Option(metavar="FASTA", help="Add evolutionary signals by searching these sequences.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Create or update a database. If it is stopped, the same command carries on."""
    stages = qsdb.build(
        *paths,
        db=db,
        jobs=jobs,
        scheduler=scheduler,
        prune=prune,
        max_removed=max_removed,
        breaks=breaks,
        interfaces=interfaces,
        alignments=alignments,
        sequence_db=sequence_db,
        progress=sys.stderr.isatty(),
    )
    if len(stages) or format is not Format.table:
        print_rows(stages, format)


def light(
    output: Annotated[Path, typer.Argument(metavar="FILE", help="The copy to write.")],
    db: DbOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a copy without atoms, to share. Statistics, states, templates and search work on it."""
    path = qsdb.light(output, db=db, overwrite=overwrite, progress=sys.stderr.isatty())
    print(f"Wrote {output}: {path.stat().st_size / 1e6:,.0f} MB", file=sys.stderr)


COMMANDS = (demo, fetch, build, light, compile)
