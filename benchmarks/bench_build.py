"""The build of the 2,497 entries beside a bare read of the same files."""

import sys
import tempfile
from pathlib import Path

import gemmi

import qsdb
from benchmarks.common import DATA, archive_db, row, run, run_qsdb, seconds
from benchmarks.copies import archive_files

# Runs a command, and writes the CPU seconds of its own process and of MMseqs2 to a file.
TIMED = """
import atexit, os, pathlib, sys, time
from qsdb.cli import main
from qsdb.sequence import links

def run_mmseqs(*arguments, run=links.run_mmseqs, **options):
    start = sum(os.times()[2:4])
    run(*arguments, **options)
    spent.append(sum(os.times()[2:4]) - start)

report, spent, links.run_mmseqs = pathlib.Path(sys.argv.pop(1)), [], run_mmseqs
atexit.register(lambda: report.write_text(f"{time.process_time()} {sum(spent)}"))
main()
"""


def bare_read(files):
    for file in files:
        gemmi.read_structure(str(file))


def stage_seconds(path):
    with qsdb.open(path) as database:
        return dict(database.sql("select stage, cpu_seconds from build_stages").iter_rows())


def main():
    archive_db()  # compiles the kernels
    files = archive_files()
    size, bare = sum(file.stat().st_size for file in files), seconds(lambda: bare_read(files), repeats=2)
    row(f"Bare `gemmi.read_structure` of {len(files):,} entries ({size / 1e6:.0f} MB of gzip)", f"{bare:.1f} CPU s")

    def ratio(name, cpu, target=""):
        row(name, f"{cpu / bare:.2f}× the bare read ({cpu:.1f} CPU s)", target)

    with tempfile.TemporaryDirectory() as name:
        core, full = Path(name, "core.duckdb"), Path(name, "full.duckdb")
        core_cost = run_qsdb("build", DATA / "archive", "--db", core, "--no-interfaces")
        stages = stage_seconds(core)
        ratio("Ingest", stages["ingest"], "2.5×")
        ratio("Clustering", stages["cluster"])
        ratio("Scoring, with alignments and linkage", stages["score"] + stages["link"], "0.3×")
        ratio(f"Whole build, `--no-interfaces` ({core_cost.wall:.0f} s elapsed)", core_cost.cpu, "4×")
        full_cost = run_qsdb("build", DATA / "archive", "--db", full)
        ratio(f"Whole build ({full_cost.wall:.0f} s elapsed)", full_cost.cpu, "15×")
        shares = [path.stat().st_size / size for path in (full, core)]
        row("Database over its gzipped input", "{:.2f}; {:.2f} with `--no-interfaces`".format(*shares), "under 0.5")
        varied = sorted((DATA / "varied").rglob("*.gz"))
        bare += seconds(lambda: bare_read(varied), repeats=2)
        size += sum(file.stat().st_size for file in varied)
        whole = Path(name, "whole.duckdb")
        cost = run(
            sys.executable,
            "-c",
            TIMED,
            own := Path(name, "own"),
            "build",
            DATA / "archive",
            DATA / "varied",
            "--db",
            whole,
        )
        ratio(f"With the {len(varied)} varied entries: ingest", stage_seconds(whole)["ingest"], "2.5×")
        ratio(f"With them: whole build ({cost.wall:.0f} s elapsed)", cost.cpu, "7×")
        own_cpu, mmseqs = map(float, own.read_text().split())
        result = f"{own_cpu / (cost.cpu - mmseqs):.1%} ({own_cpu:.1f} CPU s)"
        row("With them: the build's own process, of all CPU time but MMseqs2's", result, "under 4%")
        row("With them: database over its gzipped input", f"{whole.stat().st_size / size:.2f}", "under 0.55")


if __name__ == "__main__":
    main()
