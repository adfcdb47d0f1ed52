"""The evolution stage: the fingerprint and covariation of every interface whose chains have alignments.

Interfaces that need the same alignments go to one worker together, so each alignment's couplings are found once.
"""

from collections.abc import Iterator

from qsdb import sql
from qsdb.evolution.evidence import no_signals
from qsdb.ingest.alignments import match_alignments
from qsdb.ingest.evolution_rows import Contact, Group, describe_groups, signals_row
from qsdb.ingest.job import Job, Rows, gathered
from qsdb.ingest.workers import batched
from qsdb.store.loading import fetch_rows
from qsdb.store.rows import chain_from

NAME = "evolution"
VERSION = "1"

_LOAD_INTERFACES = 2_000  # whose chains are in memory at once
_TASK_INTERFACES = 100
_ALIGNMENT_COST = 20  # in interfaces
_WRITE_INTERFACES = 20_000

Pending = tuple[list[str], str, list[str]]  # alignments, their hash, and interface ids


def reset(job: Job) -> None:
    job.connection.execute("delete from interface_evolution; delete from alignment_files")


def run(job: Job) -> int:
    with job.frame("matches", match_alignments(job)):
        pending = job.connection.sql(sql.text("stages/evolution/pending")).fetchall()
    total = sum(len(ids) for _, _, ids in pending)
    with job.progress("Evolutionary signals", total) as advance:
        for rows in gathered(_results(job, pending), _WRITE_INTERFACES):
            ids = [row["interface_id"] for row in rows["interface_evolution"]]
            with job.transaction():
                job.connection.execute("delete from interface_evolution where interface_id in (from unnest(?))", [ids])
                job.insert("interface_evolution", rows["interface_evolution"])
            advance(len(ids))
    return total


def _results(job: Job, pending: list[Pending]) -> Iterator[tuple[Rows, float]]:
    tasks = batched(_groups(job, pending), lambda group: _ALIGNMENT_COST + len(group.contacts), _TASK_INTERFACES)
    for task, rows in job.workers.map(describe_groups, tasks):
        if rows is None:  # with no hash, the next build tries again
            failed = task[0]._replace(alignments_hash="")
            crash = no_signals(f"a worker crashed on {failed.sources[0]}; it may need more memory")
            rows = [signals_row(failed, contact, crash) for contact in failed.contacts]
        yield {"interface_evolution": rows}, len(rows)


def _groups(job: Job, pending: list[Pending]) -> Iterator[Group]:
    for part in batched(pending, lambda group: len(group[2]), _LOAD_INTERFACES):
        ids = [interface_id for _, _, own in part for interface_id in own]
        chains = {
            (row["entry_id"], row["chain_index"]): chain_from(row, row)
            for row in fetch_rows(job.connection, sql.text("stages/evolution/chains"), ids)
        }
        contacts = {}
        for row in fetch_rows(job.connection, sql.text("stages/evolution/interfaces"), ids):
            first, second = (chains[row["entry_id"], row[f"chain_index_{side}"]] for side in "ab")
            operator = row["operator"].reshape(3, 4)
            contacts[row["interface_id"]] = Contact(row["interface_id"], row["entry_id"], first, second, operator)
        for sources, alignments_hash, own in part:
            yield Group(sources, alignments_hash, [contacts[interface_id] for interface_id in own])
