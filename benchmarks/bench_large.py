"""The sizes that the whole PDB reaches, which the stand-in copies: its largest cluster, and its sequences."""

import subprocess
import sys
import tempfile
from pathlib import Path

import qsdb
from benchmarks.common import SCRATCH, archive_db, entry_file, row, run, run_qsdb
from benchmarks.copies import copies

SWISSPROT = "/usr/share/metastudent-data/dataset_201401/MFO/goasp.fasta"  # Debian's metastudent-data
CLUSTER = (
    "import sys; from qsdb.sequence.clustering import *; cluster_sequences(open(sys.argv[1]).read().split(), threads=2)"
)


def family(folder):
    dimers = copies("family", map(entry_file, ("1hvr", "4e43")), range(1000))
    run_qsdb("build", dimers, "--db", folder / "family.duckdb", "--no-interfaces")
    query = "select max(items), sum(wall_seconds), sum(cpu_seconds) from build_stages where stage in ('score', 'link')"
    pairs, wall, cpu = qsdb.open(folder / "family.duckdb").sql(query).row(0)
    row(
        f"One cluster of 2,000 dimers ({pairs:,} pairs) scored and linked",
        f"{wall:.0f} s ({cpu:.0f} CPU s)",
        "under 60 s",
    )


def sequences():
    path = SCRATCH / "sequences.txt"
    if not path.exists():
        dump = subprocess.run(
            ["blastdbcmd", "-db", SWISSPROT, "-entry", "all", "-outfmt", "%s"], capture_output=True, check=True
        )
        path.write_bytes(b"\n".join(list(dict.fromkeys(dump.stdout.split()))[::2][:150_000]))
    cost = run(sys.executable, "-c", CLUSTER, path)
    row(
        f"{len(path.read_text().split()):,} Swiss-Prot sequences clustered",
        f"{cost.peak_gb:.1f} GB, {cost.cpu:.0f} CPU s",
        "within memory",
    )


def main():
    archive_db()
    with tempfile.TemporaryDirectory() as name:
        family(Path(name))
    sequences()


if __name__ == "__main__":
    main()
