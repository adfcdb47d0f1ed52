"""Make a stand-in: python -m benchmarks.standin PATH [--entries N] [--base DB]. One that was stopped carries on."""

import argparse
import logging
from pathlib import Path

import polars as pl
from loky import cpu_count

from benchmarks.common import DATA, whole_db
from benchmarks.standin.making import make_standin
from benchmarks.standin.plan import PDB_ENTRIES

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("path", type=Path)
parser.add_argument("--entries", type=int, default=PDB_ENTRIES)
parser.add_argument("--base", type=Path, help="a current database of the entries to copy")
parser.add_argument("--jobs", type=int, default=cpu_count())
options = parser.parse_args()
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
shape = pl.read_csv(DATA / "pdb_shape.tsv", separator="\t")
make_standin(options.base or whole_db(), shape, options.entries, options.path.resolve(), options.jobs)
