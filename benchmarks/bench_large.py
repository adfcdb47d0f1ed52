"""The sizes that the whole PDB reaches: its largest family, its sequences, and its tables."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import qsdb
from benchmarks.common import SCRATCH, archive_db, entry_file, row, run, run_qsdb, seconds
from benchmarks.copies import copies
from qsdb.ingest.request import Request
from qsdb.ingest.workspace import Workspace

SWISSPROT = "/usr/share/metastudent-data/dataset_201401/MFO/goasp.fasta"  # Debian's metastudent-data
CLUSTER = (
    "import sys; from qsdb.sequence.clustering import *; cluster_sequences(open(sys.argv[1]).read().split(), threads=2)"
)

# 400,000 dimers in 260,000 entries: 8 clusters of 2,000, 200 of 200, and the rest in threes.
TABLES = """
    insert into entries by name
    select to_base(i, 36, 4) as entry_id, 'Entry ' || i as title, '' as source, '' as sha256 from range(260000) t(i);
    create temporary table members as
    select
        to_base(i * 7919 % 260000, 36, 4) as entry_id,
        entry_id || '-' || (1 + i // 260000) as assembly_id,
        case when i < 16000 then 2000 when i < 56000 then 200 else 3 end as size,
        case when i < 56000 then i % size else (i - 56000) % 3 end as position,
        'c' || left(md5((i - position)::varchar), 13) as cluster_id
    from range(399999) t(i);
    insert into assemblies by name
    select entry_id, assembly_id, cluster_id, 0 as assembly_index, 2 as chain_count, true as is_author,
        false as is_software, false as is_helical, 0 as peptide_count, 0 as nucleic_acid_count, 0 as trace_count
    from members;
    insert into clusters select cluster_id, '', [''], count(*), count(*), count(*), '' from members group by all;
    insert into cluster_spreads select cluster_id, random(), random(), random(), '' from clusters;
    insert into qs_scores
    select a.cluster_id, a.assembly_id, b.assembly_id, round(random(), 6), 1
    from members as a join members as b on a.cluster_id = b.cluster_id and a.assembly_id < b.assembly_id
    order by 1;
    insert into linkage
    select cluster_id, position - 1, random() ** 0.2, position, assembly_id, assembly_id, 1, 1
    from members where position > 0 order by 1;
"""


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


def tables(folder):
    path = folder / "large.duckdb"
    with Workspace(Request(path, jobs=2)) as workspace:
        workspace.job.connection.execute(TABLES)
        workspace.publish()
    with qsdb.open(path) as database:
        sizes = database.sql("select (select count(*) from assemblies), (select count(*) from qs_scores)").row(0)
    label = "{:,} assemblies and {:,} scores".format(*sizes)

    def clocked(ask):
        database = qsdb.open(path)
        first, later = (seconds(lambda: ask(database), repeats=n, clock=time.perf_counter) for n in (1, 3))
        return f"{later:.3f} s; {first:.3f} s as a connection's first query"

    row(f"`heterogeneity(0.5)` on {label}", clocked(lambda database: database.stats()), "under 1 s")
    row("`show` of an entry in a cluster of 3 there", clocked(lambda database: database.show("3hhb")), "under 0.1 s")
    row(
        "`show` of an entry in a cluster of 2,000 there", clocked(lambda database: database.show("0000")), "under 0.1 s"
    )


def main():
    archive_db()
    with tempfile.TemporaryDirectory() as name:
        family(Path(name))
        tables(Path(name))
    sequences()


if __name__ == "__main__":
    main()
