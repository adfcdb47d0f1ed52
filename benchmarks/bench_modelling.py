"""Ranking templates and building models, the latter beside ProMod3."""

import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

import qsdb
from benchmarks.common import archive_db, row, run_qsdb, seconds
from qsdb.api.lookup import find_templates, rank_templates
from qsdb.evolution.alignment import GAP, Alignment
from qsdb.modelling.build import build_model
from qsdb.sequence.alphabet import encode
from qsdb.templates.query import Query
from qsdb.templates.ranker import load_ranker
from validation.modelling import MAX_HETEROMERS, compare, jobs, promod3

PEER_JOBS = 4  # homo-oligomers, of the validation's thirty jobs
ALIGNED_ROWS = 1000


def sequences_of(database, entry_id):
    query = (
        "from chains join sequences using (sequence_id) where entry_id = ? and kind = 'protein' order by chain_index"
    )
    return tuple(database.sql(query, [entry_id])["sequence"].unique(maintain_order=True))


def mutated_alignment(sequence):
    random, query = np.random.default_rng(0), encode(sequence)
    is_changed = random.random((ALIGNED_ROWS, len(query))) < np.linspace(0, 0.7, ALIGNED_ROWS)[:, None]
    rows = np.where(is_changed, random.integers(GAP, size=is_changed.shape), query).astype(np.uint8)
    return Alignment(rows, ("row",) * ALIGNED_ROWS)


def ranking(database):
    for name, entry_id, has_msa in (
        ("enolase", "3enl", False),
        ("an antibody's light chain", "2w0l", False),
        ("the same with an alignment", "2w0l", True),
    ):
        sequences = sequences_of(database, entry_id)
        query = Query(sequences, alignments=tuple(map(mutated_alignment, sequences)) if has_msa else ())
        lookup = next(find_templates(database, [query])).lookups[0]
        taken = seconds(
            lambda lookup=lookup: rank_templates(database, [lookup], load_ranker()), repeats=3, clock=time.perf_counter
        )
        row(f"Ranking {len(lookup.templates)} templates: {name}", f"{taken:.2f} s", "under 1 s for 200")


def beside_promod3(database):
    results = []
    for job in islice(jobs(database), MAX_HETEROMERS, MAX_HETEROMERS + PEER_JOBS):
        model, (peer, peer_seconds) = build_model(*job.template), promod3(job, fresh=True)
        own_seconds = seconds(lambda job=job: build_model(*job.template))
        results.append(
            [
                own_seconds,
                *compare((model.chains, model.assembly), job.native),
                peer_seconds,
                *compare(peer, job.native),
            ]
        )
    own, peer = np.mean(results, axis=0).reshape(2, 3)
    for name, (taken, qs, tm) in (("qsdb", own), ("ProMod3", peer)):
        row(
            f"Building one of {PEER_JOBS} small complexes, {name}",
            f"{taken:.2f} CPU s, QS-score {qs:.2f}, TM-score {tm:.2f}",
        )
    row("Building, against ProMod3", f"{peer[0] / own[0]:.0f} times as fast")


def whole_jobs(database, folder):
    for name, entry_id, limit in (
        ("a dimer", "1tim", 0.6),
        ("haemoglobin", "4hhb", 0.95),
        ("a 180-chain capsid", "3nap", 1),
    ):
        fasta, output = folder / "query.fasta", folder / "model.cif"
        fasta.write_text(":".join(sequences_of(database, entry_id)))
        warm = seconds(
            lambda fasta=fasta, output=output, limit=limit: qsdb.model(
                fasta, output, db=database, max_identity=limit, overwrite=True
            ),
            repeats=2,
            clock=time.perf_counter,
        )
        cost = run_qsdb("model", fasta, "-o", output, "--db", database.path, "--max-identity", limit, "--overwrite")
        row(f"`qsdb model`, {name}", f"{cost.wall:.1f} s and {cost.peak_gb:.1f} GB; {warm:.1f} s from Python")


if __name__ == "__main__":
    with qsdb.open(archive_db()) as archive, tempfile.TemporaryDirectory() as scratch:
        ranking(archive)
        beside_promod3(archive)
        whole_jobs(archive, Path(scratch))
