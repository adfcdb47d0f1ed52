"""The cluster stage: chain clusters by MMseqs2, and from them sequence clusters and crystal forms."""

import hashlib

import polars as pl

from qsdb import sql
from qsdb.ingest.job import Job
from qsdb.sequence.mmseqs import cluster_sequences

NAME = "cluster"
VERSION = "1"

_SHORTEST = 10  # residues; a shorter sequence is a cluster of its own


def reset(job: Job) -> None:
    """A new version starts with no input hash, which is enough."""


def run(job: Job) -> int:
    """All sequences are clustered again if any has come or gone, so that an update equals a fresh build."""
    connection = job.connection
    connection.execute(
        "delete from sequences where not exists (from chains where chains.sequence_id = sequences.sequence_id)"
    )
    rows = connection.sql("select sequence_id, sequence, is_identified from sequences order by sequence_id").fetchall()
    input_hash = hashlib.sha256("".join(row[0] for row in rows).encode()).hexdigest()
    stored = connection.execute("select input_hash from stage_versions where stage = ?", [NAME]).fetchall()
    unclustered = connection.sql("from sequences where chain_cluster_id is null limit 1").fetchall()
    is_new = stored != [(input_hash,)] or bool(unclustered)
    if rows and is_new:
        usable = [row for row in rows if row[2] and len(row[1]) >= _SHORTEST]
        with job.progress("Clustering sequences", 1):
            representatives = cluster_sequences([row[1] for row in usable], threads=job.workers.jobs)
        clusters = {row[0]: row[0] for row in rows}
        clusters |= {row[0]: usable[index][0] for row, index in zip(usable, representatives, strict=True)}
        with (
            job.transaction(),
            job.frame("found", pl.DataFrame({"id": list(clusters), "cluster": list(clusters.values())})),
        ):
            connection.execute(
                "update sequences set chain_cluster_id = cluster from found "
                "where sequence_id = id and chain_cluster_id is distinct from cluster"
            )
            connection.execute("update stage_versions set input_hash = ? where stage = ?", [input_hash, NAME])
    with job.transaction():
        connection.execute(sql.text("stages/sequence_clusters"))
        connection.execute(sql.text("stages/crystal_forms"))
    return len(rows) if is_new else 0
