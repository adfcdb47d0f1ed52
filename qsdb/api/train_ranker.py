"""Training the template ranker."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from qsdb.api.lookup import answer_batches, match_stored
from qsdb.api.model_folder import filling, prepare_folder
from qsdb.csv_text import csv_text
from qsdb.errors import InputError
from qsdb.evolution.alignment import Alignment
from qsdb.files import PathLike
from qsdb.learning.ranker.cases import (
    Case,
    is_of_whole_target,
    make_case,
    sample_targets,
    search_alignments,
    target_queries,
)
from qsdb.learning.ranker.coevolution import coevolution_agreements, query_couplings
from qsdb.learning.ranker.fitting import fit_predictor, fit_ranker
from qsdb.learning.ranker.validation import Validation, cross_validate, features_alone, figure_six, split_targets
from qsdb.store.connection import Database, as_database
from qsdb.store.loading import load_structures
from qsdb.store.templates import load_details
from qsdb.store.training import has_measured_interfaces, load_targets
from qsdb.structure.composition import oligomeric_state
from qsdb.templates.description import describe, shortlist_templates
from qsdb.templates.lookup import Answer
from qsdb.templates.query import Limits
from qsdb.templates.ranker import FILES, MAX_IDENTITY
from qsdb.templates.sites import Shortlist

MAX_TARGETS = 3000

_TABLES = ("rankings.tsv", "features.tsv", "predictor.tsv")
_PLOTS = {False: "rankings.png", True: "rankings_msa.png"}
_OUTPUTS = (*FILES, *_TABLES, *_PLOTS.values(), "models.parquet")

logger = logging.getLogger("qsdb")


def train_ranker(
    db: Database | PathLike | None = None,
    *,
    output: PathLike | None = None,
    sequence_db: PathLike | None = None,
    max_targets: int = MAX_TARGETS,
    folds: int = 5,
    compare: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Cross-validate on a database's own entries; one row of first-ranked models' quality for each state and ranking.

    With `sequence_db`, a FASTA file, each target is looked up a second time with an alignment. `output` is a folder
    for the ranker, which `templates` and `model` take, and for every model's features and the plots.
    """
    database = as_database(db)
    if folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {folds}")
    if sequence_db is not None and not Path(sequence_db).is_file():
        raise InputError(f"{sequence_db} is not a FASTA file")
    if not has_measured_interfaces(database):
        raise InputError(f"{database.path} has no measured interfaces; build it without --no-interfaces")
    folder = None if output is None else prepare_folder(output, _OUTPUTS, overwrite=overwrite)
    targets = sample_targets(load_targets(database), max_targets, seed)
    cases = collect_cases(database, targets, jobs=jobs)
    if cases and sequence_db is not None:
        targets = targets.filter(pl.col("target_id").is_in([case.target_id for case in cases]))
        cases += collect_cases(
            database, targets, search_alignments(targets, sequence_db, jobs), compare=compare, jobs=jobs
        )
    return train_on(cases, folder, folds=folds, compare=compare, seed=seed, overwrite=overwrite)


def collect_cases(
    database: Database,
    targets: pl.DataFrame,
    alignments: Mapping[str, Alignment] | None = None,
    *,
    compare: bool = False,
    jobs: int | None = 1,
) -> list[Case]:
    """Look up each target without its own entry and its close variants. Those with no template are dropped.

    `compare` adds the ranking by co-evolution, which takes longer than all the rest.
    """
    about = {row["target_id"]: row for row in targets.iter_rows(named=True)}
    cases: list[Case] = []
    done = 0
    for answers in answer_batches(database, target_queries(targets, alignments), Limits(MAX_IDENTITY), jobs=jobs):
        cases += _load_cases(database, [answer for answer in answers if is_of_whole_target(answer)], about, compare)
        if (done + len(answers)) // 250 > done // 250:
            logger.info("Looked up %s of %s targets", f"{done + len(answers):,}", f"{len(targets):,}")
        done += len(answers)
    return cases


def train_on(
    cases: Sequence[Case],
    folder: Path | None,
    *,
    folds: int = 5,
    compare: bool = True,
    seed: int = 0,
    overwrite: bool = False,
) -> pl.DataFrame:
    """`train_ranker` from the point where the targets have been looked up."""
    targets = split_targets(cases, folds, seed)
    found = cross_validate(cases, targets, compare=compare, seed=seed)
    rankings = figure_six(found, seed)
    if folder:
        with filling(folder, _OUTPUTS, overwrite=overwrite) as scratch:
            fit_ranker(found.models, fit_predictor(cases, targets, seed), seed).save(scratch)
            _write_report(scratch, found, rankings)
    return rankings


def _load_cases(
    database: Database, answers: Sequence[Answer], about: Mapping[str, Any], compare: bool
) -> Iterator[Case]:
    """Each of its target's best-covered region."""
    lookups = [answer.lookups[0] for answer in answers]
    matches = match_stored(database, lookups, [lookup.query.name for lookup in lookups])
    natives = {}
    for index, (lookup, match) in enumerate(zip(lookups, matches, strict=True)):
        target = about[lookup.query.name]
        # A region that lacks the domain by which its protein assembles is no target of the same state.
        if match and oligomeric_state(match.graph.types) == target["state"]:
            ids = pl.DataFrame({"assembly_id": [target["target_id"]], "entry_id": [target["entry_id"]]})
            natives[index] = Shortlist(lookup, ids, [match])
    chosen = [shortlist_templates(lookups[index]) for index in natives]
    details = load_details(database, [shortlist for _, shortlist in chosen])
    truths = load_details(database, list(natives.values()))
    for index, (rows, shortlist), own, truth in zip(natives, chosen, details, truths, strict=True):
        coevolution = np.full(len(rows), np.nan)
        if compare and (couplings := query_couplings(shortlist.lookup.query)):
            oligomers = shortlist.templates.filter(pl.col("chain_count") > 1)["entry_id"]
            coevolution = coevolution_agreements(couplings, shortlist, load_structures(database.connection, oligomers))
        yield make_case(answers[index].findings, describe(rows, shortlist, own), coevolution, natives[index], truth)


def _write_report(folder: Path, found: Validation, rankings: pl.DataFrame) -> None:
    from qsdb.plots.ranking import quality_bars

    found.models.hstack(found.predictions).write_parquet(folder / "models.parquet")
    for name, table in zip(_TABLES, (rankings, features_alone(found.models), found.accuracies), strict=True):
        (folder / name).write_bytes(csv_text(table, separator="\t", float_precision=4).encode())
    for (has_msa,), rows in rankings.partition_by("has_msa", as_dict=True).items():
        quality_bars(rows).savefig(folder / _PLOTS[has_msa], dpi=100)
