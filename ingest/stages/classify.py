"""The stages that store the shipped classifier, and its verdict on each measured interface.

They read features alone, so a new model costs no measuring.
"""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from qsdb import interface
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import WHOLE, Stage, Table, Task
from qsdb.ingest.stages.interfaces.stage import INTERFACES

if TYPE_CHECKING:
    from qsdb.interface.classifier import Classifier

_TASK_INTERFACES = 10_000
_CLASSIFIER = ("classifier_trees", "classifier_weights", "mixed_trees")

Features = tuple["Classifier", pl.DataFrame]


def _model_items(job: Job) -> pl.DataFrame:
    content = b"".join(path.read_bytes() for path in sorted(interface.SHIPPED_MODEL.iterdir()))
    return job.query("classify/model_items", model=hashlib.sha256(content).hexdigest())


def _model_rows(_: list[None]) -> Rows:
    from qsdb.interface.assembler import Assembler
    from qsdb.interface.classifier import Classifier

    model = Classifier.load(interface.SHIPPED_MODEL)
    rates = Assembler.load().rates
    tables = dict(zip(_CLASSIFIER, (model.trees, model.weights, model.mixed_trees), strict=True))
    return tables | {"judging.assembler_rates": rates}


MODEL = Stage(
    name="model",
    label="Storing the classifier",
    version="1",
    needs=[INTERFACES],
    tables=[*map(Table, _CLASSIFIER), Table("judging.assembler_rates")],
    items=_model_items,
    load=lambda job, _: [Task([WHOLE], None)],
    work=_model_rows,
    is_local=True,
)


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task[Features]]:
    from qsdb.interface.classifier import Classifier

    model = Classifier(*(job.connection.table(name).pl() for name in _CLASSIFIER))
    for rows in job.query("classify/features", entries=due["item"].to_list()).iter_slices(_TASK_INTERFACES):
        yield Task(rows["entry_id"].unique(maintain_order=True).to_list(), (model, rows), len(rows), count=len(rows))


def classify_rows(inputs: list[Features]) -> Rows:
    scores = []
    for model, rows in inputs:
        is_judged = rows["unjudged_reason"].is_null()
        log_odds = pl.Series([None] * len(rows), dtype=pl.Float64)
        log_odds.scatter(is_judged.arg_true(), model.log_odds(rows.filter(is_judged)))
        scores.append(
            rows.select("interface_id", "entry_id", "symmetry_operator", "unjudged_reason", log_odds=log_odds)
        )
    return {"interface_scores": pl.concat(scores)}


CLASSIFY = Stage(
    name="classify",
    label="Classifying interfaces",
    version="1",
    needs=[INTERFACES, MODEL],
    tables=[Table("interface_scores", "entry_id")],
    items=lambda job: job.query("classify/items"),
    load=_load,
    work=classify_rows,
    batch_cost=_TASK_INTERFACES,
)
