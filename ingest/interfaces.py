"""The interface stage: each entry's lattice and features, the classifier's verdicts in SQL, and recurrence."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

import polars as pl

from qsdb import sql
from qsdb.ingest.job import Job, Rows, as_frame, gathered
from qsdb.ingest.recurrence import group_interfaces
from qsdb.ingest.workers import batched
from qsdb.interface import SHIPPED_MODEL

NAME = "interfaces"
_MODEL_HASH = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(SHIPPED_MODEL.iterdir()))).hexdigest()
VERSION = f"3, model {_MODEL_HASH[:12]}"

_LOAD_ATOMS = 2_000_000
_BATCH_ATOMS = 100_000
_WRITE_ATOMS = 3_000_000


def reset(job: Job) -> None:
    from qsdb.interface.classifier import Classifier

    job.connection.execute(sql.text("stages/interfaces/reset"))
    classifier = Classifier.load()
    job.insert("classifier_trees", classifier.trees)
    job.insert("classifier_weights", classifier.weights)


def run(job: Job) -> int:
    """Entries that failed before are tried again, since the cause may have been the machine's."""
    job.connection.execute("delete from skipped where kind = 'interfaces'")
    entries, count = job.connection.sql(sql.text("stages/interfaces/unmeasured_entries")).fetchall(), 0
    with job.progress("Measuring interfaces", sum(atoms for _, atoms in entries)) as advance:
        for rows in gathered(_measure(job, entries, advance), _WRITE_ATOMS) if entries else ():
            with job.transaction():
                _write(job, rows)
            count += len(rows.get("measured", ()))
    group_interfaces(job, NAME)
    return count


def _measure(
    job: Job, entries: Sequence[tuple[str, int]], advance: Callable[[float], None]
) -> Iterator[tuple[Rows, float]]:
    from qsdb.ingest.measuring import measure_entries, skipped_entry
    from qsdb.store.loading import load_interfaces, load_structures

    atoms = dict(entries)

    def load() -> Iterator[tuple]:
        for part in batched(entries, itemgetter(1), _LOAD_ATOMS):
            ids = [entry_id for entry_id, _ in part]
            structures, known = load_structures(job.connection, ids), load_interfaces(job.connection, ids)
            yield from ((structures[entry_id], known[entry_id]) for entry_id in ids)

    def cost(entry: tuple) -> int:
        return atoms[entry[0].entry_id]

    limit = min(_BATCH_ATOMS, sum(atoms.values()) / (4 * job.workers.size))
    for batch, rows in job.workers.map(measure_entries, batched(load(), cost, limit)):
        advance(size := sum(map(cost, batch)))
        yield rows or {"skipped": [skipped_entry(batch[0][0].entry_id, "the worker process crashed on it")]}, size


def _write(job: Job, rows: Rows) -> None:
    import numpy as np

    from qsdb.interface.classifier import feature_frame

    for table, found in rows.items():
        if table != "measured":
            job.insert(table, found)
        elif found:
            names = as_frame(found).drop("features").cast(pl.String)
            features = feature_frame(np.array([row["features"] for row in found]))
            features = pl.concat([names.drop("symmetry_operator"), features], how="horizontal")
            with job.frame("new_features", features), job.frame("new_operators", names):
                job.connection.execute(sql.text("stages/interfaces/classify"))
