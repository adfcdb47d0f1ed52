"""A first run, which compiles, and a warm one beside OpenStructure's whole process."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import qsdb
from benchmarks.bench_scoring import PEER, written
from benchmarks.common import archive_db, entry_file, row, run, run_qsdb

FIRST_SCORE_BEFORE = 47  # seconds, at commit 7242a05


def first_run(*arguments):
    """With no compiled kernel in any of the places that are searched."""
    with tempfile.TemporaryDirectory() as empty:
        variables = [f"{name}={empty}" for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR")]
        return run("env", *variables, sys.executable, "-m", "qsdb", *arguments)


def main():
    with qsdb.open(archive_db()) as database, tempfile.TemporaryDirectory() as name:
        files = [written(database, assembly_id, Path(name)) for assembly_id in ("4hhb-1", "1a3n-1")]
        target = f"under {FIRST_SCORE_BEFORE / 3:.1f} s"
        for label, arguments, goal in (
            ("`score` of two tetramers", ["score", *files], target),
            ("`score` of two capsids that must be aligned", ["score", entry_file("1dzl"), entry_file("3j6r")], target),
            ("`demo`", ["demo", "--db", Path(name, "demo.duckdb")], ""),
            ("`compile`", ["compile"], ""),
        ):
            cost = first_run(*arguments)
            row(f"The first {label}", f"{cost.wall:.1f} s, {cost.peak_gb:.1f} GB", goal)
        jobs = {
            "": partial(run_qsdb, "score", *files),
            " with `--format json`": partial(run_qsdb, "score", *files, "--format", "json"),
            "peer": partial(run, *PEER, *files),
        }
        times = dict(zip(jobs, map(min, *([job().wall for job in jobs.values()] for _ in range(11))), strict=True))
        theirs = times.pop("peer")
        for label, ours in times.items():
            result = f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
            row(f"A warm `score` of two tetramers{label}, whole process, over OpenStructure's", result, "1 or less")


if __name__ == "__main__":
    main()
