"""The stage that weighs each crystal's candidate assemblies with its records and its recurring interfaces."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from qsdb import sql
from qsdb.ingest.excerpts import CRYSTALS, of_entries
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Subject, Table, Task
from qsdb.ingest.stages.classify import CLASSIFY
from qsdb.ingest.stages.recurrence.stage import RECURRENCE

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from qsdb.interface.crystal_graph import StoredCrystal
    from qsdb.interface.verdict import Verdict


def _items(job: Job) -> pl.DataFrame:
    with job.frame("crystals", job.connection.sql(sql.text("queries/crystal_recurrence")).pl()):
        return job.query("verdicts/items")


def _tasks(_: Job, due: pl.DataFrame) -> Iterator[Task[Any]]:
    for entry_id, counts, cost in due.select("entry_id", "recurrence", "cost").iter_rows():
        subject = Subject(entry_id, "interfaces", entry_id)
        yield Task([entry_id], (entry_id, counts), cost, subject=subject, keys=[entry_id])


def _load(connection: "DuckDBPyConnection", rows: list[tuple[str, list[int]]]) -> list["StoredCrystal"]:
    from qsdb.store.crystals import load_crystals

    schema = pl.Schema({"entry_id": pl.String(), "recurrence": pl.List(pl.Int64)})
    return load_crystals(connection, pl.DataFrame(rows, schema, orient="row"))


def _judge(crystals: list["StoredCrystal"]) -> Rows:
    from qsdb.interface.assembler import Assembler  # the sender has no need of the kernels
    from qsdb.interface.verdict import judge

    model = Assembler.load()
    pairs = [(crystal, judge(crystal, model)) for crystal in crystals]
    return {
        "judging.crystal_verdicts": [_crystal_row(*pair) for pair in pairs],
        "judging.assembly_verdicts": [row for pair in pairs for row in _assembly_rows(*pair)],
    }


def _crystal_row(crystal: "StoredCrystal", verdict: "Verdict") -> dict[str, Any]:
    from qsdb.store.rows import interface_id

    return {
        "entry_id": crystal.entry_id,
        "assembly_id": None if verdict.record is None else crystal.records[verdict.record].assembly_id,
        "stoichiometry": verdict.stoichiometry,
        "chain_count": int(verdict.counts.sum()),
        "confidence": round(verdict.confidence, 6),
        "reason": verdict.reason,
        "interface_ids": [interface_id(crystal.entry_id, k) for k in verdict.links if k < len(crystal.log_odds)],
    }


def _assembly_rows(crystal: "StoredCrystal", verdict: "Verdict") -> Iterator[dict[str, Any]]:
    from qsdb.interface.verdict import link_probabilities, missed_interface, weakest_interface
    from qsdb.store.rows import interface_id

    chances = link_probabilities(verdict.hypotheses.found, verdict.alone).round(6)
    for record, probability in zip(crystal.records, verdict.record_probabilities.tolist(), strict=True):
        row: dict[str, Any] = {"assembly_id": record.assembly_id, "entry_id": crystal.entry_id}
        links = {"weakest": weakest_interface(record, chances), "missed": missed_interface(crystal, record, chances)}
        for name, link in links.items():
            row[f"{name}_interface_id"] = None if link is None else interface_id(crystal.entry_id, link)
            row[f"p_{name}"] = None if link is None else float(chances[link])
        if not (record.is_connected or record.is_held):
            reason = "its chains do not all touch"
        elif row["p_weakest"] is not None and 1 - row["p_weakest"] > (row["p_missed"] or 0):
            reason = "held by an unlikely interface"
        else:
            reason = "leaves out a likely interface"
        yield row | {"probability": round(probability, 6), "reason": reason}


VERDICTS = Stage(
    name="verdicts",
    label="Choosing the best assemblies",
    version="2",
    needs=[CLASSIFY, RECURRENCE],
    tables=[Table("judging.crystal_verdicts", "entry_id"), Table("judging.assembly_verdicts", "entry_id")],
    items=_items,
    load=_tasks,
    excerpts=of_entries(CRYSTALS, _load),
    work=_judge,
    batch_cost=10_000,  # edges
)
