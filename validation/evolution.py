"""What the validation and the benchmark of the evolutionary signals share."""

import inspect
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import DATA
from benchmarks.kept import kept, kept_folder
from qsdb.evolution.alignment import Alignment, decode
from qsdb.evolution.evidence import Evidence
from qsdb.evolution.formats import read_alignment
from qsdb.evolution.mapping import place
from qsdb.interface.burial import Burial, bury
from qsdb.interface.surface import chain_surface
from qsdb.outputs import replacing
from qsdb.structure.model import IDENTITY, Chain
from qsdb.structure.read import read_structure

DEEP = {path.name.split(".")[0]: path for path in sorted((DATA / "alignments/psicov").glob("*.gz"))}


@cache
def deep_alignment(name: str) -> Alignment:
    return read_alignment(DEEP[name])


def run_freecontact(alignment: Alignment) -> str:
    command = ["freecontact", "--threads", "1", "--parprof", "psicov-sd", "--output-format", "evfold"]
    flat = "".join(decode(row) + "\n" for row in alignment.rows)
    return subprocess.run(command, input=flat, capture_output=True, text=True, check=True).stdout


def freecontact_pairs(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Columns from 0, best pair first. The output is kept, since all 45 take minutes."""
    alignment = deep_alignment(name)
    path = (
        kept_folder(f"freecontact/{name}", alignment.rows.tobytes(), inspect.getsource(run_freecontact)) / "pairs.txt"
    )
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_text(run_freecontact(alignment))
    table = np.loadtxt(path, usecols=(0, 2, 5))
    first, second = table[np.argsort(-table[:, 2], kind="stable"), :2].T.astype(int) - 1
    return first, second


def column_coordinates(alignment: Alignment, chain: Chain) -> np.ndarray:
    """(L, 3): the chain's Cβ in each column; NaN where it has none."""
    cb = np.full((alignment.length + 1, 3), np.nan)
    if placement := place(alignment, chain.sequence):
        cb[placement.columns[chain.positions]] = chain.cb
    return cb[:-1]


@cache
def deep_coordinates(name: str) -> np.ndarray:
    path: Path = next((DATA / "archive").rglob(f"*{name[:4]}.*"))
    chains = [chain for chain in read_structure(path).chains if chain.kind == "protein"]
    return column_coordinates(deep_alignment(name), next(each for each in chains if each.auth_chain_id == name[4]))


def precision(name: str, first: np.ndarray, second: np.ndarray) -> float:
    """The share of the best L/5 observed pairs whose Cβ atoms are under 8 Å apart."""
    cb = deep_coordinates(name)
    distances = np.linalg.norm(cb[first] - cb[second], axis=1)
    return float((distances[~np.isnan(distances)][: len(cb) // 5] < 8).mean())


def labelled_rows() -> pl.DataFrame:
    """The labelled interfaces that have an alignment."""
    return pl.read_csv(DATA / "interfaces.tsv", separator="\t").drop_nulls("alignment")


def labelled_burial(file: str) -> Burial:
    first, second = (chain for chain in read_structure(DATA / file).chains if chain.kind == "protein")
    return bury(chain_surface(first), chain_surface(second), IDENTITY)


def labelled_signals() -> pl.DataFrame:
    """One row per labelled interface with an alignment: its features, curve and scored pairs."""

    def signals(row: dict) -> dict:
        burial = labelled_burial(row["file"])
        found = Evidence([read_alignment(DATA / row["alignment"])]).signals(burial)
        curve, covariation = found.fingerprint, found.covariation
        cores = burial.first.is_core[covariation.pairs[:, 0]] * 1 + burial.second.is_core[covariation.pairs[:, 1]]
        lists = {"curve": curve.score, "scores": covariation.scores, "bonds": covariation.bonds, "cores": cores}
        return row | found.features | {"sequences": curve.depths[0]} | {k: v.tolist() for k, v in lists.items()}

    rows = labelled_rows().iter_rows(named=True)
    return kept("signals", lambda: pl.DataFrame(map(signals, rows), infer_schema_length=None))


def swissprot() -> Path:
    """Swiss-Prot of 2014 as FASTA, from Debian's metastudent-data."""
    path = kept_folder("swissprot", inspect.getsource(swissprot)) / "swissprot.fasta"
    if not path.exists():
        sequences = {}
        for index in sorted(Path("/usr/share/metastudent-data/dataset_201401").glob("*/*.pin")):
            command = ["blastdbcmd", "-db", index.with_suffix(""), "-entry", "all", "-outfmt", "%t %s"]
            for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
                sequences[line.partition("|")[0]] = line.rpartition(" ")[2]
        with replacing(path) as scratch:
            scratch.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
    return path


def swissprot_sequences() -> dict[str, str]:
    """The same, by accession."""
    words = swissprot().read_text().split()
    return {name[1:]: sequence for name, sequence in zip(words[::2], words[1::2], strict=True)}
