"""What `classify` and `assemble` share: from a user's input to its measured interfaces."""

import logging
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from qsdb.api.inputs import Input
from qsdb.errors import InputError
from qsdb.files import PathLike, Paths, listed
from qsdb.interface.classifier import Classifier, feature_frame
from qsdb.interface.survey import Survey, find_placement, survey
from qsdb.interface.whole import WholeSurvey, survey_whole
from qsdb.store.evidence import load_evidence
from qsdb.structure.contacts import Interface

if TYPE_CHECKING:
    from qsdb.evolution.evidence import Evidence

logger = logging.getLogger("qsdb")


def as_classifier(model: Classifier | PathLike | None) -> Classifier:
    return model if isinstance(model, Classifier) else Classifier.load(model)


def read_evidence(msa: Paths) -> "Evidence | None":
    if not (paths := listed(msa)):
        return None
    from qsdb.evolution.evidence import Evidence
    from qsdb.evolution.formats import read_alignment

    return Evidence([read_alignment(path) for path in paths])


def survey_input(
    given: Input, known: list[Interface], mixed: list[Interface], method: str | None, *, is_quiet: bool = False
) -> WholeSurvey:
    name, structure = given.name, given.structure
    try:
        found = survey(structure, known, method=method)
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from None
    whole = survey_whole(structure, found, mixed)
    if is_quiet:
        return whole
    if whole.mixed.problem:
        logger.warning("%s: %s", name, whole.mixed.problem)
    if found.problem:
        logger.warning("%s: %s", name, found.problem)
    elif not found.crystal and method != "other":
        logger.warning("%s has no crystal lattice (a real cell and a space group), so no mates are examined", name)
    elif found.crystal and not (method or structure.method):
        logger.warning(
            "%s does not state its method; if it is a crystal structure, --method xray uses its B-factors", name
        )
    return whole


def measure(given: Input, found: Survey, kept: list[int], evidence: "Evidence | None") -> pl.DataFrame:
    """The features of some interfaces, with the evolutionary ones of the alignments given, or else of the database."""
    measured = feature_frame(found.features[kept])
    if evidence:
        return pl.concat([measured, _signals(given.name, evidence, found, kept)], how="horizontal")
    if given.database and len(stored := load_evidence(given.database, given.structure.entry_id)):
        placements = [(a, b, np.reshape(operator, (3, 4))) for a, b, operator, *_ in stored.iter_rows()]
        indexes = pl.Series([find_placement(found.burials[k], placements) for k in kept], dtype=pl.UInt32)
        signals = stored.drop("chain_a", "chain_b", "operator").select(pl.all().gather(indexes).cast(pl.Float64))
        return pl.concat([measured, signals], how="horizontal")
    return measured


def _signals(name: str, evidence: "Evidence", found: Survey, kept: list[int]) -> pl.DataFrame:
    """The evolutionary features of some interfaces. If they all lack a signal, the user is told why."""
    from qsdb.evolution.evidence import FEATURES

    signals = [evidence.signals(found.burials[k]) for k in kept]
    for kind in ("fingerprint", "covariation"):
        if signals and all(reasons := [getattr(each, kind).reason for each in signals]):
            logger.warning("%s has no %s evidence: %s", name, kind, reasons[0])
    return pl.DataFrame([each.features for each in signals], pl.Schema(dict.fromkeys(FEATURES, pl.Float64)))
