"""The stand-in for the whole PDB, in 8 GB: a week's update, an export, a light copy, and the projection of a build."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import qsdb
from benchmarks.bench_build import stage_seconds
from benchmarks.common import DATA, row, run_qsdb, whole_db
from benchmarks.copies import archive_files, copies
from benchmarks.standin import mirror_of, standin_db

LARGE = 30_000  # atoms
BY_ENTRY = ("ingest", "interfaces", "classify", "verdicts")
SIZES = "select entry_id, source, sum(atom_count) as atoms from entries join chains using (entry_id) group by all"
COUNTS = """
    select
        (select count(*) from entries), (select sum(atom_count) from chains), (select count(*) from sequences),
        (select count(*) from clusters), (select max(entry_count) from clusters), (select count(*) from qs_scores),
        (select count(*) from interface_contacts), (select count(distinct family_id) from chain_families)
"""


def contents(path, _):
    database = qsdb.open(path)
    text = (
        "{:,} entries, {:,} atoms, {:,} sequences, {:,} sequence clusters of up to {:,} entries, {:,} scores, "
        "{:,} interfaces and {:,} families"
    )
    row("The stand-in", text.format(*database.sql(COUNTS).row(0)))
    cpu, wall = database.sql("select sum(cpu_seconds), sum(wall_seconds) from build_stages").row(0)
    result = f"{wall / 60:.1f} minutes ({cpu / 60:.1f} of CPU), {path.stat().st_size / 1e9:.1f} GB"
    row("Making it", result, "20 minutes, 25 GB")


def update(path, folder):
    """The entries join the largest clusters, and half of them have new sequences."""
    files = [*archive_files(), *sorted((DATA / "varied").rglob("*.gz"))]
    week = copies("week_known", files[::20], [10]), copies("week_new", files[10::20], [11])
    os.link(path, updated := folder / "updated.duckdb")  # the update replaces this name, and leaves the stand-in
    cost = run_qsdb("build", mirror_of(path), *week, "--db", updated, "--prune")
    stages = qsdb.open(updated).sql("from build_stages where cpu_seconds > 5 order by cpu_seconds desc")
    added = len(qsdb.open(updated).sql("from build_changes"))
    result = f"{cost.cpu / 60:.1f} CPU minutes, {cost.wall / 60:.1f} elapsed, {cost.peak_gb:.1f} GB of memory"
    row(f"A week's {added} entries", result, "5 CPU minutes")
    parts = (f"{stage} {cpu:.0f} s ({items:,})" for stage, items, cpu, _ in stages.iter_rows())
    row("Its dearest stages, with their items", ", ".join(parts))
    idle = run_qsdb("build", mirror_of(path), *week, "--db", updated, "--prune")
    row("Finding that there is nothing to do", f"{idle.cpu:.0f} CPU s, {idle.peak_gb:.1f} GB of memory")
    updated.unlink()


def export(path, folder):
    for label, options in (("one entry", ["--ids", "4hhb"]), ("everything", [])):
        cost = run_qsdb("export", folder / "export", "--db", path, *options)
        size = sum(file.stat().st_size for file in (folder / "export").iterdir())
        result = f"{cost.wall:.0f} s ({cost.cpu:.0f} of CPU), {cost.peak_gb:.1f} GB of memory, {size / 1e6:,.0f} MB"
        row(f"`export` of {label}", result, "within 8 GB")
        shutil.rmtree(folder / "export")


def light(path, folder):
    cost = run_qsdb("light", folder / "light.duckdb", "--db", path)
    size = (folder / "light.duckdb").stat().st_size
    result = (
        f"{size / path.stat().st_size:.3f} ({size / 1e9:.2f} GB in {cost.wall:.0f} s, {cost.peak_gb:.1f} GB of memory)"
    )
    row("The light copy over the full one", result, "under 0.25")
    (folder / "light.duckdb").unlink()


def projection(path, folder):
    """Work on entries goes by atoms, at the rates of real small and large ones, and scoring by pairs."""
    real, standin = qsdb.open(whole_db()), qsdb.open(path)
    run_qsdb(
        "build", *real.sql(f"select source from ({SIZES}) where atoms >= {LARGE}")["source"], "--db", folder / "large"
    )
    whole, large = stage_seconds(real.path), stage_seconds(folder / "large")
    of_large = sum(large[name] for name in BY_ENTRY)
    costs = {f"under {LARGE:,}": sum(whole[name] for name in BY_ENTRY) - of_large, "more": of_large}
    query = f"select sum(atoms) from ({SIZES}) group by atoms >= {LARGE} order by min(atoms)"
    total = 0.0
    for (label, cpu), known, wanted in zip(
        costs.items(), *(db.sql(query).to_series() for db in (real, standin)), strict=True
    ):
        total += (hours := cpu / known * wanted / 3600)
        row(f"Projection: entries of {label} atoms", f"{hours:.1f} CPU hours ({1e6 * cpu / known:.1f} µs an atom)")
    pairs = [db.sql("select count(*) from qs_scores").item() for db in (real, standin)]
    scoring = whole["score"] * pairs[1] / pairs[0]
    rest = sum(cpu for name, cpu in stage_seconds(path).items() if name not in (*BY_ENTRY, "score"))
    row("Projection: scoring, at the rate of the real entries' small clusters", f"{scoring / 3600:.2f} CPU hours")
    row("The other stages, as run on the stand-in, without MMseqs2", f"{rest / 3600:.2f} CPU hours")
    row("Projection: all but MMseqs2", f"{total + (scoring + rest) / 3600:.1f} CPU hours")


def main():
    path = standin_db()
    with tempfile.TemporaryDirectory(dir=path.parent) as name:
        for part in (contents, update, export, light, projection):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(path, Path(name))


if __name__ == "__main__":
    main()
