"""Ten times the 2,497 entries: proportion, memory, two workers, and an update. Takes about a quarter of an hour."""

import sys
from concurrent.futures import ThreadPoolExecutor

import qsdb
from benchmarks.common import DATA, SCRATCH, archive_db, row, run, run_qsdb
from benchmarks.copies import archive_files, copies

BARE_READ = "import gemmi, sys\nfor file in sys.argv[1:]: gemmi.read_structure(file)"
TENFOLD_DB = SCRATCH / "tenfold.duckdb"  # kept for bench_commands


def fresh_build(path, *arguments):
    path.unlink(missing_ok=True)
    return run_qsdb("build", *arguments, "--db", path), stages(path)


def stages(path):
    with qsdb.open(path) as database:
        return {stage["stage"]: stage for stage in database.sql("from build_stages").iter_rows(named=True)}


def main():
    archive_db()
    tenfold, week = copies("tenfold", archive_files(), range(10)), copies("week", archive_files()[::10], [11])
    _, small = fresh_build(TENFOLD_DB, DATA / "archive")
    alone, _ = fresh_build(TENFOLD_DB, tenfold, "--no-interfaces", "--jobs", 1)
    both, large = fresh_build(TENFOLD_DB, tenfold, "--no-interfaces", "--jobs", 2)
    row(
        "Two workers' speed over one's, `--no-interfaces`",
        f"{alone.wall / both.wall:.2f}× ({both.wall:.0f} s against {alone.wall:.0f} s)",
        "1.8×",
    )
    read = (sys.executable, "-c", BARE_READ, *archive_files())
    one = run(*read).wall
    with ThreadPoolExecutor() as pool:
        two = max(cost.wall for cost in pool.map(lambda _: run(*read), range(2)))
    row("The machine's own ceiling: two bare reads at once, over one", f"{2 * one / two:.2f}×")
    rest = run_qsdb("build", tenfold, "--db", TENFOLD_DB, "--jobs", 2)
    large["interfaces"] = stages(TENFOLD_DB)["interfaces"]
    for stage, items in (("ingest", "file"), ("cluster", "sequence"), ("score", "pair"), ("interfaces", "item")):
        before, after = (times[stage]["cpu_seconds"] / times[stage]["items"] for times in (small, large))
        result = f"{after / before:.2f} ({large[stage]['items']:,} in {large[stage]['cpu_seconds']:.0f} CPU s)"
        row(f"Stage {stage}: time per {items}, ten-fold over one-fold", result, "about 1 or less")
    row("Peak memory of all processes, two workers", f"{max(both.peak_gb, rest.peak_gb):.1f} GB", "under 4 GB")
    update, rebuild = run_qsdb("build", tenfold, week, "--db", TENFOLD_DB, "--jobs", 2), both.cpu + rest.cpu
    row(
        "Adding 1%, over a rebuild",
        f"{update.cpu / rebuild:.3f} ({update.cpu:.0f} against {rebuild:.0f} CPU s)",
        "under 0.2",
    )


if __name__ == "__main__":
    main()
