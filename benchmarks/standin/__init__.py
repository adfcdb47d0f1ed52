"""A database of the whole PDB's size, made of copies of the archive's entries and the varied ones."""

import os
import sys
from pathlib import Path

from benchmarks.common import run, whole_db
from benchmarks.kept import kept_folder, source_digest

JOB_MEMORY = {"SLURM_MEM_PER_NODE": str(8 * 10**9 // 2**20)}  # tells qsdb that it has 8 GB


def standin_db():
    """The file that QSDB_STANDIN names, or else one that is made on first use and again whenever the source changes."""
    os.environ.update(JOB_MEMORY)
    if given := os.environ.get("QSDB_STANDIN"):
        return Path(given).resolve()
    path = kept_folder("standin", source_digest()) / "standin.duckdb"
    if not path.exists():
        run(sys.executable, "-m", "benchmarks.standin", path, "--base", whole_db())
    return path


def mirror_of(path):
    """An empty file for each entry, so that an update has as many to look at as it would in a real mirror."""
    return path.with_suffix(".mirror")
