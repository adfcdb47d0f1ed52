"""Covariation beside FreeContact, fingerprints, reading, searching, and the stage of a build."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
import pyhmmer
from threadpoolctl import threadpool_limits

import qsdb
from benchmarks.common import DATA, row, seconds
from qsdb.evolution.evidence import Evidence
from qsdb.evolution.formats import read_alignment
from qsdb.evolution.search import Settings, profile_search
from validation.evolution import DEEP, deep_alignment, labelled_burial, labelled_rows, run_freecontact, swissprot


def command(*arguments):
    subprocess.run([sys.executable, "-m", "qsdb", *map(str, arguments)], check=True, capture_output=True)


def covariation():
    """FreeContact needs minutes for all 45 alignments, so it gets every 11th by length; all with QSDB_BENCH_ALL=1."""
    by_length = sorted(DEEP, key=lambda name: deep_alignment(name).length)
    names = by_length if os.environ.get("QSDB_BENCH_ALL") else by_length[::11]
    for method in ("psicov", "dca"):
        qsdb.couplings(DEEP[names[0]], method=method)
    peer = np.array([seconds(lambda name=name: run_freecontact(deep_alignment(name))) for name in names])
    own = np.array([seconds(lambda name=name: qsdb.couplings(DEEP[name])) for name in names])
    whole = np.array([seconds(lambda name=name: command("couplings", DEEP[name], "--format", "csv")) for name in names])
    for label, times in ("Python", own), ("command line", whole):
        ratios = (
            f"{peer.sum() / times.sum():.0f} × (shortest {peer[0] / times[0]:.1f}, longest {peer[-1] / times[-1]:.0f})"
        )
        row(f"PSICOV of {len(names)} alignments, {label}", f"{times.sum():.1f} s: {ratios} FreeContact's speed", "5 ×")
    middle = by_length[len(by_length) // 2]
    time = seconds(lambda: qsdb.couplings(DEEP[middle], method="dca"))
    row("DCA of {:,} sequences and {} columns".format(*deep_alignment(middle).rows.shape), f"{time:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    row("Peak memory of the above, Python", f"{peak:.0f} MB")


def fingerprints():
    for entry in labelled_rows().filter(pl.col("alignment_depth") >= 1000).iter_rows(named=True):
        alignment = read_alignment(DATA / entry["alignment"])
        if 300 <= alignment.length <= 330:
            break
    burial = labelled_burial(entry["file"])
    sides = [(side.surface, side.buried) for side in (burial.first, burial.second)]
    time = seconds(lambda: Evidence([alignment]).fingerprint(sides), repeats=5)
    size = f"2 × {alignment.length} residues, {alignment.depth:,} sequences"
    row(f"Fingerprint with patches, {size}", f"{time * 1e3:.0f} ms", "50 ms")
    structure, msa = DATA / entry["file"], DATA / entry["alignment"]
    time = seconds(lambda: qsdb.fingerprint(structure, msa=msa), repeats=5)
    row("The same from its files, Python", f"{time * 1e3:.0f} ms")
    row(
        "The same, command line", f"{seconds(lambda: command('fingerprint', structure, '--msa', msa), repeats=2):.2f} s"
    )


def reading():
    path = DATA / "alignments/examples/3gwr_A.a3m.gz"
    time = seconds(lambda: read_alignment(path), repeats=3)
    row(f"Reading an A3M file of {read_alignment(path).depth:,} sequences", f"{time * 1e3:.0f} ms")


def searching(folder):
    query, part = deep_alignment("2vxnA").query, folder / "part.fasta"
    with swissprot().open() as stream:
        part.write_text("".join(islice(stream, 200_000)))

    def jackhmmer():
        with pyhmmer.easel.SequenceFile(part, digital=True) as targets:
            seed = pyhmmer.easel.TextSequence(name="query", sequence=query).digitize(targets.alphabet)
            list(pyhmmer.jackhmmer([seed], targets.read_block(), max_iterations=8, incE=1e-20, incdomE=1e-20, cpus=1))

    own = seconds(lambda: profile_search(query, Settings(part)))
    row("Iterated search of 100,000 sequences", f"{own:.1f} s: {seconds(jackhmmer) / own:.1f} × jackhmmer's speed")


def stage(folder):
    entries = labelled_rows().gather_every(16)
    (folder / "alignments").mkdir()
    for name in entries["alignment"]:
        shutil.copy(DATA / name, folder / "alignments")
    db = folder / "stage.duckdb"
    report = qsdb.build([DATA / name for name in entries["file"]], db=db, alignments=folder / "alignments", jobs=1)
    count, time = report.filter(stage="evolution").select("items", "cpu_seconds").row(0)
    row(f"Evolution stage, {len(entries)} alignments and {count} interfaces", f"{time:.1f} s")
    with qsdb.open(db) as database:
        time = seconds(lambda: database.sql("from fingerprints"), repeats=5)
    row("Their fingerprints, SQL", f"{time * 1e3:.1f} ms")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        covariation()
        fingerprints()
        reading()
        searching(Path(scratch))
        stage(Path(scratch))
