"""The stage that finds what sets each supported state apart."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.states.stage import STATES
from qsdb.states import LARGE
from qsdb.states.factors import Factor, Observation, find_differences
from qsdb.structure.additives import ADDITIVES


def _items(job: Job) -> pl.DataFrame:
    return job.query("states/factors", additives=sorted(ADDITIVES), large=LARGE)


def _rows(complex_id: str, entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    names: dict[Factor, str] = {}
    observations = []
    for entry in entries:
        own = {Factor(each["kind"], each["factor"]): each["name"] for each in entry["factors"]}
        names |= {factor: name for factor, name in own.items() if name}
        observations.append(Observation(entry["state_id"], entry["crystal_form"], own.keys(), entry["stoichiometry"]))
    for found in find_differences(observations):
        row = found._asdict()
        row["state_id"] = row.pop("state")
        yield row | {
            "complex_id": complex_id,
            "kind": found.factor.kind,
            "factor": found.factor.name,
            "name": names.get(found.factor),
            "is_present": found.forms_with / found.forms > found.other_forms_with / found.other_forms,
        }


def _find_factors(complexes: list[dict[str, Any]]) -> Rows:
    return {"state_factors": [row for each in complexes for row in _rows(each["item"], json.loads(each["inputs"]))]}


FACTORS = Stage(
    name="factors",
    label="Finding what sets states apart",
    version="1",
    needs=[STATES],
    tables=[Table("state_factors", "complex_id")],
    items=_items,
    load=lambda job, due: [Task([row["item"]], row, row["cost"]) for row in due.iter_rows(named=True)],
    work=_find_factors,
    batch_cost=2000,  # entries
)
