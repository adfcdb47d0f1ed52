"""The last part of the interface stage: families of homologues, and groups of the same interface within them."""

import hashlib
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import polars as pl

from qsdb import sql
from qsdb.errors import QsdbError
from qsdb.ingest.job import Job
from qsdb.ingest.workers import batched
from qsdb.sequence.mmseqs import FAMILIES, cluster_sequences

_PASS_CONTACTS = 10_000_000  # held in memory at once, unless one pair of families has more
_BATCH_INTERFACES = 2_000


def group_interfaces(job: Job, stage: str) -> None:
    """Only pairs of families whose interfaces have changed are grouped again, each as a whole."""
    _find_families(job, stage)
    with job.transaction():
        job.connection.execute(sql.text("stages/interfaces/stale_groups"))
    pairs = job.connection.sql("select family_pair, sum(contact_count) from to_group group by 1 order by 1").fetchall()
    sequences = dict(job.connection.sql("select sequence_id, sequence from sequences").fetchall()) if pairs else {}
    with job.progress("Finding recurring interfaces", len(pairs)) as advance:
        for part in batched(pairs, itemgetter(1), _PASS_CONTACTS):
            with job.frame("found", _groups(job, [pair for pair, _ in part], sequences)):
                job.connection.execute(
                    "insert into interface_groups select interface_id, entry_id, group_id, protein_pair, family_pair, "
                    "input_hash from found join to_group using (interface_id) order by family_pair, interface_id"
                )
            advance(len(part))
    job.connection.execute("drop table to_group")


def _groups(job: Job, pairs: Sequence[str], sequences: dict[str, str]) -> pl.DataFrame:
    from qsdb.ingest.measuring import Member, group_families
    from qsdb.store.loading import fetch_rows
    from qsdb.store.rows import Row, interface_from

    def member(row: Row) -> Member:
        a, b, family_a, family_b = (sequences[row[key]] for key in ("sequence_a", "sequence_b", "family_a", "family_b"))
        return Member(row["interface_id"], interface_from(row), (a, b), (family_a, family_b))

    rows = fetch_rows(job.connection, sql.text("stages/interfaces/interfaces_to_group"), pairs)
    families = (list(map(member, run)) for _, run in groupby(rows, itemgetter("family_pair")))
    found = []
    for batch, groups in job.workers.map(group_families, batched(families, len, _BATCH_INTERFACES)):
        if groups is None:
            raise QsdbError(
                f"a worker crashed on the homologues of {batch[0][0].interface_id}; it may need more memory"
            )
        found += groups
    return pl.DataFrame(found, ["interface_id", "group_id"], orient="row")


def _find_families(job: Job, stage: str) -> None:
    """All are found again if any chain cluster has come or gone, so that an update equals a fresh build."""
    rows = job.connection.sql(sql.text("stages/interfaces/representatives")).fetchall()
    input_hash = hashlib.sha256("".join(row[0] for row in rows).encode()).hexdigest()
    stored = job.connection.execute("select input_hash from stage_versions where stage = ?", [stage]).fetchall()
    if stored == [(input_hash,)]:
        return
    families = {sequence_id: sequence_id for sequence_id, _, _ in rows}
    usable = [row for row in rows if row[2]]
    with job.progress("Finding families", 1):
        leaders = cluster_sequences([row[1] for row in usable], FAMILIES, threads=job.workers.jobs)
    families |= {row[0]: usable[leader][0] for row, leader in zip(usable, leaders, strict=True)}
    with job.transaction():
        job.connection.execute("delete from chain_families")
        job.insert("chain_families", [{"chain_cluster_id": key, "family_id": each} for key, each in families.items()])
        job.connection.execute("update stage_versions set input_hash = ? where stage = ?", [input_hash, stage])
