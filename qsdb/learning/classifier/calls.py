"""The assembly model, measured on families that neither it nor the classifier has seen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from scipy.special import logit

from qsdb.interface.assembler import Assembler
from qsdb.interface.crystal_graph import StoredCrystal
from qsdb.interface.verdict import Verdict, hear_records, rank_answers
from qsdb.learning.classifier.assemblies import Example, fit_assembler


def as_examples(crystals: Sequence[StoredCrystal], rows: pl.DataFrame) -> tuple[list[Example], np.ndarray]:
    """The crystals with an interface, and their folds. The rows' column `qsdb` has held-out probabilities."""
    about = pl.col("trusted_ids", "family", "dataset", "fold").first()
    entries = {row["entry_id"]: row for row in rows.group_by("entry_id").agg("qsdb", about).iter_rows(named=True)}
    examples, folds = [], []
    for crystal in crystals:
        if row := entries.get(crystal.entry_id):
            unseen = replace(crystal, log_odds=logit(np.clip(row["qsdb"], 1e-9, 1 - 1e-9)))
            examples.append(Example(unseen, row["trusted_ids"] or [], str(row["family"]), row["dataset"]))
            folds.append(row["fold"])
    return examples, np.array(folds, int)


def held_out_calls(examples: Sequence[Example], folds: np.ndarray, *, seed: int = 0) -> pl.DataFrame:
    """One row for each crystal and model: `assemble`, `best`, and `best without recurrence`."""
    rows = []
    for fold in np.unique(folds).tolist():
        model = fit_assembler(list(compress(examples, folds != fold)), seed=seed)
        for each in compress(examples, folds == fold):
            about = {"entry_id": each.crystal.entry_id, "dataset": each.dataset, "family": each.family, "fold": fold}
            rows += [about | {"model": name} | call for name, call in _calls(each, model).items()]
    return pl.DataFrame(rows, infer_schema_length=None)


def _calls(example: Example, model: Assembler) -> dict[str, dict[str, Any]]:
    alone = example.probabilities(model, uses_recurrence=False)
    informed = example.probabilities(model, uses_recurrence=True)
    verdicts = {
        "assemble": Verdict(example.hypotheses, alone, alone, None, rank_answers(example.hypotheses.found, alone)[0]),
        "best": hear_records(example.hypotheses, informed, model),
        "best without recurrence": hear_records(example.hypotheses, alone, model),
    }
    return {name: _call(example, verdict, has_doubt=name != "assemble") for name, verdict in verdicts.items()}


def _call(example: Example, verdict: Verdict, *, has_doubt: bool) -> dict[str, Any]:
    leads, is_trusted = example.hypotheses.leads, example.is_trusted
    if verdict.answer:
        is_right = example.is_right[verdict.answer.row]
    else:
        is_right = is_trusted[verdict.record] or (leads[is_trusted] & leads[verdict.record]).any()
    return {
        "stoichiometry": verdict.stoichiometry,
        "chain_count": int(verdict.counts.sum()),
        "confidence": verdict.confidence,
        "is_right": bool(is_right) if is_trusted.any() else None,
        "trusted": int(is_trusted.sum()),
        "doubted": int((verdict.record_probabilities[is_trusted] < 0.5).sum()) if has_doubt else None,
    }
