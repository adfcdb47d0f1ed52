"""Template lookup, search, consensus, export and report, on the archive and on a database padded to the PDB's size."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import pyhmmer

import qsdb
from benchmarks.common import DATA, SCRATCH, archive_db, row, run_qsdb, seconds
from benchmarks.kept import kept_folder, source_digest
from qsdb import sql
from qsdb.sequence.mmseqs import run_mmseqs, write_numbered_fasta
from qsdb.store.connection import attach, quote
from qsdb.store.narrowing import UNPACKED
from qsdb.store.rows import sequence_id
from qsdb.templates.hits import find_hits
from qsdb.templates.prefilter import make_library
from validation.evolution import swissprot_sequences

SEQUENCES = 150_000
TEMPLATES = 2_000
FAMILY = "3qsr"  # triosephosphate isomerase, a dimer of 255 residues
DECOY_ROUNDS = 100
LONG_QUERY = "P04585"  # HIV-1 Gag-Pol: 1,435 residues, with templates for several mature chains
PROTEOME = 4_000

_CLONED = ("entries", "chains", "assemblies", "assembly_chains", "assembly_edges")
_PEAK = "; print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"


def wall(job, repeats=2):
    return seconds(job, repeats=repeats, clock=time.perf_counter)


def command(*arguments):
    return lambda: subprocess.run([sys.executable, "-m", "qsdb", *map(str, arguments)], check=True, capture_output=True)


def sequences_of(database, entry_id):
    query = (
        "from chains join sequences using (sequence_id) where entry_id = ? and kind = 'protein' order by chain_index"
    )
    return database.sql(query, [entry_id])["sequence"].unique(maintain_order=True).to_list()


def clone(connection, tables, entries, suffix):
    """Copy the rows of some entries under new ids, with the sequences that the frame `renamed` gives them."""
    for table in tables:
        columns = connection.sql(f"from {table}").columns
        changes = [f"{key} || '{suffix}' as {key}" for key in ("crystal_form", "cluster_id") if key in columns]
        changes += [
            f"replace({key}, entry_id, entry_id || '{suffix}') as {key}"
            for key in ("entry_id", "assembly_id", "interface_id")
            if key in columns
        ]
        changes += ["(select new from renamed where old = sequence_id) as sequence_id"] * (table == "chains")
        connection.execute(
            f"insert into {table} select * replace ({', '.join(changes)}) from {table} where entry_id in {entries}"
        )


def padded_db(archive):
    """The archive with shuffled decoys up to the PDB's numbers of sequences and entries, and one family multiplied.

    The decoys have no coordinates or contacts. Each copy of the family has mutated sequences of its own.
    """
    path = kept_folder("padded", source_digest(), Path(__file__).read_text()) / "padded.duckdb"
    if path.exists():
        return path
    random = np.random.default_rng(0)
    with qsdb.open(archive) as database:
        family = qsdb.templates(sequences_of(database, FAMILY), db=database)
        stored = database.sql("select sequence_id, sequence from sequences where is_identified").rows()
        entry_ids = family["entry_id"].unique().to_list()
        own = set(database.sql("from chains where entry_id in ?", [entry_ids])["sequence_id"])
    work = shutil.copy(archive, path.with_suffix(".part"))
    with attach(work, "read_write") as connection:
        connection.execute("create temporary table originals as select entry_id from entries")
        tables = connection.sql(
            "select table_name from duckdb_columns() semi join duckdb_tables() using (table_oid) "
            "where column_name = 'entry_id' and database_name = 'qsdb' and schema_name = 'main'"
        ).fetchall()

        def rename(rows, share):
            changed = []
            for old, sequence in rows:
                codes = np.frombuffer(sequence.encode(), np.uint8).copy()
                places = np.flatnonzero(random.random(len(codes)) < share)
                codes[places] = random.permutation(codes[places])
                changed.append((old, sequence_id(text := codes.tobytes().decode()), text))
            connection.register("renamed", pl.DataFrame(changed, ["old", "new", "sequence"], orient="row"))
            connection.execute(
                "insert into sequences by name select distinct new as sequence_id, sequence, true as is_identified, "
                "new as chain_cluster_id from renamed where new not in (select sequence_id from sequences)"
            )

        for turn in range(TEMPLATES // len(family) + 1):
            rename([each for each in stored if each[0] in own], random.uniform(0.02, 0.35))
            clone(connection, [name for (name,) in tables], tuple(entry_ids), f"m{turn}")
        for turn in range(DECOY_ROUNDS):
            if connection.sql("select count(*) from sequences").fetchall()[0][0] < SEQUENCES:
                rename(stored, 1)
            clone(connection, _CLONED, "(from originals)", f"d{turn}")
    return work.replace(path)


def lookups(archive, padded):
    small, large = qsdb.open(archive), qsdb.open(padded)
    size = large.sql("select count(*) from sequences").item()
    swissprot = swissprot_sequences()
    longest = [(swissprot[LONG_QUERY] + swissprot["P0CG47"])[:1500]]  # made up to length with ubiquitin
    cases = [
        ("haemoglobin α with β, archive", small, sequences_of(small, "4hhb"), ""),
        (f"haemoglobin α with β, {size:,} sequences", large, sequences_of(small, "4hhb"), "under 2 s"),
        (f"{len(longest[0]):,} residues, {size:,} sequences", large, longest, "under 2 s"),
        (f"a large family, {size:,} sequences", large, sequences_of(small, FAMILY), "under 5 s"),
    ]
    for name, database, chains, target in cases:
        count = len(qsdb.templates(chains, db=database))
        python = wall(lambda: qsdb.templates(chains, db=database))  # noqa: B023
        shell = wall(command("templates", ":".join(chains), "--db", database.path))
        row(f"templates: {name} ({count:,} found)", f"{shell:.2f} s command, {python:.2f} s Python", target)
    for name, database, entry_id in (("archive", small, "4hhb"), ("a large family", large, FAMILY)):
        file = next((DATA / "archive").glob(f"**/*{entry_id}.*"))
        count, shell = len(qsdb.search(file, db=database)), wall(command("search", file, "--db", database.path))
        python = wall(lambda: qsdb.search(file, db=database))  # noqa: B023
        row(f"search: {name} ({count:,} scored)", f"{shell:.2f} s command, {python:.2f} s Python")
    for database in (small, large):
        count = database.sql("select count(*) from assemblies").item()
        row(f"consensus: all {count:,} assemblies, SQL", f"{wall(lambda: database.sql('from consensus')):.2f} s")  # noqa: B023
    peers(sequences_of(small, "4hhb")[0], large.sql("from sequences")["sequence"].to_list())


def batches(archive, padded, folder):
    """A proteome's worth of whole Swiss-Prot sequences, a quarter of them of stored proteins, on two cores."""
    swissprot, random = swissprot_sequences(), np.random.default_rng(0)
    stored = sorted(set(qsdb.open(archive).sql("from proteins")["accession"]) & swissprot.keys())
    own = random.permutation(stored)[: PROTEOME // 4].tolist()
    names = random.permutation([*own, *random.choice(sorted(swissprot.keys() - own), PROTEOME - len(own), False)])
    for path, count in ((archive, PROTEOME // 8), (archive, PROTEOME), (padded, PROTEOME)):
        (fasta := folder / "batch.fasta").write_text("".join(f">{name}\n{swissprot[name]}\n" for name in names[:count]))
        cost = run_qsdb("templates", fasta, "--batch", "--format", "csv", "--jobs", 2, "--db", path)
        size = qsdb.open(path).sql("select count(*) from sequences").item()
        measured = f"{cost.wall:.0f} s, {cost.cpu:.0f} CPU s, {cost.peak_gb:.1f} GB"
        target = "under 300 s, in bounded memory" if count == PROTEOME else ""
        row(f"templates: a batch of {count:,} proteins, {size:,} sequences", measured, target)


def peers(query, sequences):
    """The sequence search alone, on one core, with the library already in each program's form."""
    library, amino = make_library(sequences), pyhmmer.easel.Alphabet.amino()
    digital = [pyhmmer.easel.TextSequence(name="s", sequence=s.upper()).digitize(amino) for s in (query, *sequences)]
    block = pyhmmer.easel.DigitalSequenceBlock(amino, digital[1:])
    own = seconds(lambda: find_hits(query, library), repeats=2)
    hmmer = seconds(lambda: list(pyhmmer.phmmer(digital[0], block, cpus=1, E=1e-3)), repeats=2)
    with tempfile.TemporaryDirectory() as name:
        for stem, content in (("query", [query]), ("library", sequences)):
            write_numbered_fasta(Path(name, f"{stem}.fasta"), content)
            run_mmseqs("createdb", f"{stem}.fasta", stem, cwd=Path(name))
        search = ("search", "query", "library", "hits", "tmp", "-a", "--threads", 1, "--prefilter-mode", 1)
        mmseqs = seconds(lambda: run_mmseqs(*search, cwd=Path(name)))
    ratios = f"phmmer takes {hmmer / own:.1f} times as long, MMseqs2's ungapped search {mmseqs / own:.1f}"
    row("sequence search alone, haemoglobin α", f"{own:.2f} CPU s; {ratios}")


def exports(archive, folder):
    database = qsdb.open(archive)
    relations = database.sql(sql.text("queries/export/relations"))
    names = [name for name in relations["name"] if name not in UNPACKED]
    for format, tables in (("parquet", names), ("parquet", ["contacts"]), ("csv", ["contacts"])):

        def bare(format=format, tables=tables):
            for name in tables:
                database.connection.execute(f"copy {name} to {quote(str(folder / f'{name}.{format}'))}")

        own = wall(lambda: qsdb.export(folder / "own", db=database, format=format, tables=tables, overwrite=True))  # noqa: B023
        what = tables[0] if len(tables) == 1 else f"{len(tables)} tables"
        row(f"export: {what} as {format}", f"{own:.2f} s, {own / wall(bare):.2f} times a bare COPY", "1.5 times")
    peaks = []
    for share in (0.25, 1):
        selection = f"from entries qualify percent_rank() over (order by entry_id) <= {share}"
        script = (
            "import qsdb, qsdb.store.writers as w; w.PART_ATOMS = 2_000_000; "
            f"qsdb.export({str(folder / str(share))!r}, db={str(archive)!r}, tables={[*names, 'contacts']}, "
            f"query={selection!r})"
        )
        peaks.append(
            int(subprocess.run([sys.executable, "-c", script + _PEAK], check=True, capture_output=True).stdout)
        )
    memory = f"{peaks[0] / 1024:.0f} MB for a quarter of the archive, {peaks[1] / 1024:.0f} MB for all"
    row("export: peak memory, in parts of 2 million atoms", memory, "bounded")
    for name, subject in (("the archive", ()), ("insulin's cluster", ("1znj",))):
        job = command("report", *subject, "-o", folder / "page.html", "--overwrite", "--db", archive)
        row(f"report: {name}", f"{wall(job, 1):.2f} s command")


if __name__ == "__main__":
    archive = archive_db()
    lookups(archive, padded_db(archive))
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        batches(archive, padded_db(archive), Path(scratch))
        exports(archive, Path(scratch))
