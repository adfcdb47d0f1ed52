"""Surface areas beside FreeSASA, features, the classifier in Python and SQL, and the commands."""

import logging
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import qsdb
from benchmarks.common import DATA, archive_db, entry_file, row, run_qsdb, seconds
from qsdb.files import read_bytes
from qsdb.interface.burial import bury
from qsdb.interface.classifier import Classifier
from qsdb.interface.features import interface_features
from qsdb.interface.profile import chain_profile
from qsdb.interface.surface import chain_surface
from qsdb.structure.model import IDENTITY
from qsdb.structure.read import read_structure

DIMERS = sorted((DATA / "interfaces").iterdir())[::16]
ENTRIES = {"1ubi": "a monomer", "4hhb": "a tetramer", "2plv": "a capsid of 240 chains"}


def surfaces(chains: list) -> None:
    atoms = sum(len(chain.xyz) for chain in chains)
    own = seconds(lambda: [chain_surface(chain) for chain in chains], repeats=3)
    row("Surface area", f"{own / atoms * 1e6:.2f} µs an atom")
    if not shutil.which("freesasa"):
        return
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, path.stem) for path in DIMERS]
        for file, path in zip(files, DIMERS, strict=True):
            file.write_bytes(read_bytes(path))

        def freesasa(*options: str) -> None:
            subprocess.run(["freesasa", "-t1", "--separate-chains", *options, *files], capture_output=True, check=True)

        # A run with one test point stands for reading the files, which is not counted.
        peer = seconds(freesasa) - seconds(partial(freesasa, "--shrake-rupley", "--resolution", "1"))
    row("FreeSASA's Lee-Richards default", f"{peer / atoms * 1e6:.1f} µs an atom: {peer / own:.0f} times as long", "10")


def features(pairs: list) -> None:
    def measure() -> None:
        for pair in pairs:
            first, second = (chain_profile(chain, use_b_factors=True) for chain in pair)
            interface_features(bury(first.surface, second.surface, IDENTITY), first, second)

    each = seconds(measure, repeats=3) / len(pairs)
    row("Features of a labelled dimer, with its chains' surfaces", f"{each * 1e3:.1f} ms", "4 ms")
    each = seconds(partial(qsdb.classify, DIMERS, method="xray"), repeats=2) / len(DIMERS)
    row("`qsdb.classify` on such files, with reading", f"{each * 1e3:.1f} ms each")


def entries() -> None:
    for entry_id, what in ENTRIES.items():
        path = entry_file(entry_id)
        with tempfile.TemporaryDirectory() as folder:
            for name, options in (("classify", ()), ("assemble", ("--overwrite", "-o", Path(folder, "out.cif")))):
                warm = seconds(partial(getattr(qsdb, name), path), repeats=3)
                command = min(run_qsdb(name, path, *options).wall for _ in range(2))
                row(f"`{name}` {entry_id}, {what}", f"{warm * 1e3:.0f} ms in Python, {command:.2f} s as a command")


def queries() -> None:
    with qsdb.open(archive_db()) as database:
        database.connection.execute("set threads = 1")
        rows = database.sql("from interface_features")
        in_sql = seconds(partial(database.sql, "from classifier_log_odds('interface_features')"))
        in_python = seconds(partial(Classifier.load().log_odds, rows), repeats=2)
        times = f"{in_sql / len(rows) * 1e6:.0f} µs each in SQL, {in_python / len(rows) * 1e6:.0f} µs in Python"
        row(f"Classifying {len(rows):,} interfaces from their features", times)
        for query in (
            "from interfaces where entry_id = '4hhb'",
            "select count(*) from interfaces where p_biological > 0.5",
            "from interface_residues where entry_id = '4hhb'",
            "from residue_contacts where entry_id = '4hhb'",
            "from interface_recurrence",
            "from doubtful_assemblies",
        ):
            row(
                f"`{query}`",
                f"{seconds(partial(database.sql, query), repeats=3, clock=time.perf_counter) * 1e3:.0f} ms",
            )


if __name__ == "__main__":
    logging.getLogger("qsdb").setLevel(logging.ERROR)  # the labelled dimers have no lattice
    dimers = [read_structure(path).chains for path in DIMERS]
    surfaces([chain for pair in dimers for chain in pair])
    features(dimers)
    entries()
    queries()
