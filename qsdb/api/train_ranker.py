"""Training the template ranker."""

import logging
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from qsdb.csv_text import csv_text
from qsdb.errors import InputError
from qsdb.evolution.alignment import Alignment
from qsdb.evolution.search import Settings, batch_search
from qsdb.files import PathLike
from qsdb.learning.folds import family_folds
from qsdb.learning.ranker.cases import Case, collect_cases, draw_targets, relate_targets
from qsdb.learning.ranker.fitting import Validation, cross_validate, features_alone, fit_predictor, fit_ranker
from qsdb.learning.ranker.rankings import compare_rankings
from qsdb.store.connection import Database, as_database
from qsdb.templates.ranker import FILES

MAX_TARGETS = 3000
ALIGNMENT_E_VALUE = 1e-5

_TABLES = ("rankings.tsv", "features.tsv", "predictor.tsv")
_PLOTS = {False: "rankings.png", True: "rankings_msa.png"}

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
    folder, database = None if output is None else Path(output).expanduser(), as_database(db)
    if folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {folds}")
    if sequence_db is not None and not Path(sequence_db).is_file():
        raise InputError(f"{sequence_db} is not a FASTA file")
    outputs = (*FILES, *_TABLES, *_PLOTS.values(), "models.parquet")
    if folder and not overwrite and (taken := [name for name in outputs if (folder / name).exists()]):
        raise InputError(f"{folder / taken[0]} exists; choose another folder or pass --overwrite")
    if database.sql("from chain_areas limit 1").is_empty():
        raise InputError(f"{database.path} has no measured interfaces; build it without --no-interfaces")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    targets = draw_targets(database, limit=max_targets, seed=seed)
    cases = collect_cases(database, targets, jobs=jobs)
    if cases and sequence_db is not None:
        targets = targets.filter(pl.col("target_id").is_in([case.target_id for case in cases]))
        cases += collect_cases(database, targets, search_alignments(targets, sequence_db, jobs), jobs=jobs)
    return train_on(database, cases, folder, folds=folds, compare=compare, seed=seed)


def search_alignments(targets: pl.DataFrame, sequence_db: PathLike, jobs: int | None) -> dict[str, Alignment]:
    sequences = sorted(set(targets["sequences"].explode()))
    logger.info("Searching %s for homologues of %s sequences", sequence_db, f"{len(sequences):,}")
    settings = Settings(sequence_db, e_value=ALIGNMENT_E_VALUE, rounds=1, threads=jobs or os.cpu_count() or 1)
    return dict(zip(sequences, batch_search(sequences, settings), strict=True))


def train_on(
    database: Database,
    cases: Sequence[Case],
    folder: Path | None,
    *,
    folds: int = 5,
    compare: bool = True,
    seed: int = 0,
) -> pl.DataFrame:
    """`train_ranker` from the point where the targets have been looked up."""
    targets = relate_targets(cases) if cases else pl.DataFrame({"family": []})
    if (families := targets["family"].n_unique()) < folds:
        raise InputError(
            f"{database.path} has too few homologues to train on: {families} families have a target with a template"
        )
    logger.info("Training on %s targets of %s families", f"{len(targets):,}", f"{families:,}")
    targets = targets.with_columns(fold=family_folds(targets["family"].to_numpy(), folds, seed=seed))
    found = cross_validate(database, cases, targets, compare=compare, seed=seed)
    rankings = _figure_six(found, seed)
    if folder:
        with tempfile.TemporaryDirectory(prefix=".qsdb-", dir=folder) as name:
            fit_ranker(found.models, fit_predictor(cases, targets, seed), seed).save(Path(name))
            _write_report(Path(name), found, rankings)
            (folder / _PLOTS[True]).unlink(missing_ok=True)  # an earlier run's, which this one may not replace
            for path in Path(name).iterdir():
                path.replace(folder / path.name)
    return rankings


def _figure_six(found: Validation, seed: int) -> pl.DataFrame:
    parts = []
    for (has_msa,), models in found.models.hstack(found.predictions).partition_by("has_msa", as_dict=True).items():
        scores = {"consensus": pl.col("consensus_geometry")}
        scores |= {"coevolution": pl.col("coevolution")} if has_msa else {}
        scores |= {"energy": -pl.col("energy")} | {name: pl.col(name) for name in found.predictions.columns}
        parts.append(compare_rankings(models, scores, seed=seed).select(pl.lit(has_msa).alias("has_msa"), pl.all()))
    return pl.concat(parts).with_columns(pl.col(pl.Float64).round(6))


def _write_report(folder: Path, found: Validation, rankings: pl.DataFrame) -> None:
    from qsdb.plots.ranking import quality_bars

    found.models.hstack(found.predictions).write_parquet(folder / "models.parquet")
    for name, table in zip(_TABLES, (rankings, features_alone(found.models), found.accuracies), strict=True):
        (folder / name).write_bytes(csv_text(table, separator="\t", float_precision=4).encode())
    for (has_msa,), rows in rankings.partition_by("has_msa", as_dict=True).items():
        quality_bars(rows).savefig(folder / _PLOTS[has_msa], dpi=100)
