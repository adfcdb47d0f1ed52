"""Training the interface classifier."""

import logging
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from qsdb.api.model_folder import filling, prepare_folder
from qsdb.csv_text import csv_text
from qsdb.errors import InputError
from qsdb.evolution.evidence import FEATURES as EVIDENCE_FEATURES
from qsdb.evolution.evidence import Evidence
from qsdb.evolution.formats import read_alignment
from qsdb.files import PathLike
from qsdb.interface.assembler import NETWORKS_FILE, RATES_FILE
from qsdb.interface.classifier import MIXED_FILE, TREES_FILE, WEIGHTS_FILE, Classifier, feature_frame
from qsdb.interface.features import FEATURES
from qsdb.interface.lattice import operator_names
from qsdb.interface.survey import Survey, assembly_interfaces, check_method, survey
from qsdb.interface.tables import parse_label, read_table
from qsdb.learning.classifier.assemblies import MIN_FAMILIES, can_fit, fit_assembler
from qsdb.learning.classifier.calls import as_examples, held_out_calls
from qsdb.learning.classifier.fitting import fit_classifier, fit_mixed_trees
from qsdb.learning.classifier.rows import mixed_rows, needed_interfaces, weigh, with_families
from qsdb.learning.classifier.validation import cross_validate, cross_validate_mixed, evaluate, rank_features
from qsdb.learning.folds import family_folds
from qsdb.store.connection import Database, as_database
from qsdb.store.crystals import load_training_crystals
from qsdb.store.training import load_assembly_ids, load_edges, load_mixed_interfaces, load_training_rows
from qsdb.structure.model import Structure
from qsdb.structure.read import read_structure

logger = logging.getLogger("qsdb")

_OUTPUTS: tuple[str, ...] = (TREES_FILE, WEIGHTS_FILE, "metrics.tsv", "predictions.tsv", "f_scores.tsv", "roc.png")
_OUTPUTS += (NETWORKS_FILE, RATES_FILE, "assemblies.tsv", MIXED_FILE, "mixed.tsv")


def train_classifier(
    labels: PathLike,
    *,
    output: PathLike | None = None,
    db: Database | PathLike | None = None,
    assemblies: PathLike | None = None,
    method: str | None = None,
    folds: int = 5,
    compare: bool = True,
    seed: int = 0,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Cross-validate on a table of labelled interfaces; one row of metrics for each data set and model.

    With `db`, the interfaces of its trusted assemblies and of their lattices are added; `assemblies` lists more of
    those. `output` is a folder for the model, which `classify` takes, and for the predictions, F-scores and ROC plot.
    If the database has enough trusted crystals, the folder also gets the model of `assemble` and that for interfaces of
    peptides and nucleic acids, each with its held-out calls.
    """
    if folds < 2:
        raise InputError(f"cross-validation needs 2 folds or more, not {folds}")
    folder = None if output is None else prepare_folder(output, _OUTPUTS, overwrite=overwrite)
    rows = collect_rows(labels, db=db, assemblies=assemblies, method=method)
    if rows["label"].drop_nulls().n_unique() < 2:
        raise InputError(f"{labels} has only one class; training needs biological and crystal interfaces")
    rows = weigh(with_families(rows), seed)
    logger.info("Training on %d interfaces of %d families", (rows["weight"] > 0).sum(), rows["family"].n_unique())
    fold_of = family_folds(rows["family"].to_numpy(), folds, seed=seed)
    held_out = cross_validate(rows, fold_of, compare=compare, seed=seed)[0]
    metrics = evaluate(rows, held_out)
    if folder:
        predictions = rows.select("source", "dataset", "family", "area", "label", "weight", fold=fold_of)
        predictions = predictions.hstack(rows.select("is_labelled", is_heteromer=pl.col("ring_order").eq_missing(1)))
        with filling(folder, _OUTPUTS, overwrite=overwrite) as scratch:
            classifier = fit_classifier(rows, seed=seed)[0]
            _write_report(scratch, rows, predictions.hstack(held_out), held_out.columns, metrics)
            if db is not None or assemblies is not None:
                database, rows = as_database(db), rows.with_columns(held_out["qsdb"], fold=fold_of)
                classifier = _with_mixed_trees(classifier, scratch, database, rows, seed)
                _train_assembler(scratch, database, rows, seed)
            classifier.save(scratch)
    return metrics


def _with_mixed_trees(model: Classifier, folder: Path, database: Database, rows: pl.DataFrame, seed: int) -> Classifier:
    own = mixed_rows(load_mixed_interfaces(database), rows) if database.format > 1 else rows.clear()
    if any(own.filter(pl.col("fold") != fold)["family"].n_unique() < MIN_FAMILIES for fold in rows["fold"].unique()):
        logger.warning("%s has too few peptides and nucleic acids, so they keep the shipped model", database.path)
        return model
    predictions = own.select("interface_id", "pair_kind", "family", "area", "label", "weight", "fold")
    _write_table(folder / "mixed.tsv", predictions.with_columns(qsdb=cross_validate_mixed(own, seed=seed)))
    return replace(model, mixed_trees=fit_mixed_trees(own, seed=seed))


def _train_assembler(folder: Path, database: Database, rows: pl.DataFrame, seed: int) -> None:
    examples, folds = as_examples(load_training_crystals(database), rows)
    if not all(can_fit(list(compress(examples, folds != fold))) for fold in range(rows["fold"].n_unique())):
        logger.warning("%s has too few trusted crystals, so `assemble` keeps the shipped model", database.path)
        return
    fit_assembler(examples, seed=seed).save(folder)
    _write_table(folder / "assemblies.tsv", held_out_calls(examples, folds, seed=seed))


def _write_table(path: Path, table: pl.DataFrame) -> None:
    path.write_bytes(csv_text(table, separator="\t", float_precision=5).encode())


def collect_rows(
    labels: PathLike, *, db: Database | PathLike | None, assemblies: PathLike | None, method: str | None
) -> pl.DataFrame:
    """The features, label, data set, sequences and any named family of each interface."""
    check_method(method)
    table = read_table(labels, ["file", "label"])
    verdicts = [parse_label(place, row.get("label", "")) for place, row in table]
    parts = [] if db is None and assemblies is None else [_assembly_rows(as_database(db), assemblies)]

    @lru_cache(1)
    def surveyed(path: Path) -> tuple[Structure, Survey]:
        structure = read_structure(path)
        return structure, survey(structure, assembly_interfaces(structure)[0], method=method)

    described, matrix = [], []
    for (place, row), label in zip(table, verdicts, strict=True):
        try:
            structure, found = surveyed(Path(labels).parent / row.get("file", ""))
            if _names_another_polymer(structure, row):
                logger.warning("%s is left out: a table of labels is only for pairs of proteins", place)
                continue
            index = _pick(structure, found, row)
            about = _describe(found, index, row, Path(labels).parent)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        described.append(about | {"label": label, "is_labelled": True, "is_needed": True})
        matrix.append(found.features[index])
    if not described:
        raise InputError(f"{labels} lists no interface between two proteins")
    frame = pl.DataFrame(described, schema_overrides={"family": pl.String}, infer_schema_length=None)
    frame = frame.with_columns(pl.col(name).cast(pl.Float64) for name in EVIDENCE_FEATURES if name in frame)
    own = pl.concat([frame, feature_frame(np.array(matrix))], how="horizontal")
    return pl.concat([own, *parts], how="diagonal_relaxed").with_columns(pl.col(FEATURES).cast(pl.Float32))


def _names_another_polymer(structure: Structure, row: dict[str, str]) -> bool:
    """As rows of `classify` for peptides and nucleic acids do."""
    named = row.get("chain_a"), row.get("chain_b")
    return any(chain.chain_id in named and chain.kind != "protein" for chain in structure.chains)


def _pick(structure: Structure, found: Survey, row: dict[str, str]) -> int:
    """The one interface that a row's chains and operator allow."""
    names = operator_names(found.operators, found.crystal)
    wanted, operator = {row[key] for key in ("chain_a", "chain_b") if row.get(key)}, row.get("operator", "")
    is_pair = bool(row.get("chain_a") and row.get("chain_b"))
    matches = []
    for index, (each, name) in enumerate(zip(found.interfaces, names, strict=True)):
        own = {structure.chains[each.chain_a].chain_id, structure.chains[each.chain_b].chain_id}
        is_placed = "".join(operator.lstrip("'").lower().split()) in ("", name.replace(" ", ""))
        if (wanted == own if is_pair else wanted <= own) and is_placed:
            matches.append(index)
    if len(matches) != 1:
        raise InputError(
            f"{len(matches)} interfaces of {row['file']} fit; name one by the chain_a, chain_b and operator that "
            "`qsdb classify` prints"
        )
    return matches[0]


def _describe(found: Survey, index: int, row: dict[str, str], folder: Path) -> dict[str, Any]:
    burial = found.burials[index]
    sequences = [side.surface.chain.sequence for side in (burial.first, burial.second)]
    about = {"source": row["file"], "sequences": sequences} | {
        key: row.get(key) or None for key in ("dataset", "family")
    }
    if not row.get("alignment"):
        return about
    evidence = Evidence([read_alignment(folder / row["alignment"])])
    evidence.check(sequences, f"the chains of {row['file']}")
    return about | evidence.signals(burial).features


def _assembly_rows(database: Database, assemblies: PathLike | None) -> pl.DataFrame:
    listed = []
    for place, row in read_table(assemblies, ["entry_id", "assembly"]) if assemblies else ():
        try:
            listed.append(f"{database.resolve(row.get('entry_id', ''))[0]}-{row.get('assembly', '')}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if unknown := set(listed) - load_assembly_ids(database):
        raise InputError(f"{assemblies} lists assembly {min(unknown)}, which {database.path} does not have")
    rows = load_training_rows(database, listed)
    if not rows["label"].count():
        raise InputError(f"{database.path} has no trusted assembly with measured interfaces; build it with them")
    needed = needed_interfaces(load_edges(database, rows["trusted_ids"].explode().drop_nulls().unique().to_list()))
    return rows.with_columns(is_needed=pl.col("source").is_in(needed))


def _write_report(
    folder: Path, rows: pl.DataFrame, predictions: pl.DataFrame, models: list[str], metrics: pl.DataFrame
) -> None:
    from qsdb.plots.classifier import roc_figure

    labelled = rows.filter("is_labelled")
    ranking = rank_features(labelled, [name for name in (*FEATURES, *EVIDENCE_FEATURES) if name in rows])
    for file, table in {"metrics.tsv": metrics, "predictions.tsv": predictions, "f_scores.tsv": ranking}.items():
        _write_table(folder / file, table)
    curves = predictions.filter(rows["is_labelled"]).select(models)
    roc_figure(labelled["label"].to_numpy(), curves, ranking).savefig(folder / "roc.png", dpi=110)
