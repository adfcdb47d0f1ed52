"""A homology model of a protein or complex."""

import logging
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from qsdb.api.lookup import find_templates, predict_qs
from qsdb.api.templates import Sequences, make_limits, read_queries, why_no_templates
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.modelling.build import Model, build_model
from qsdb.modelling.draft import Origin, UnusableTemplate
from qsdb.modelling.quality import find_faults
from qsdb.modelling.residues import require_extra
from qsdb.modelling.template import matched_template
from qsdb.modelling.write import model_text
from qsdb.outputs import check_unused, replacing
from qsdb.store.connection import Database, as_database
from qsdb.store.loading import load_structures
from qsdb.templates.lookup import Lookup

DOUBTFUL = 0.3  # predicted QS-score

_IS_PDB = {".cif": False, ".mmcif": False, ".pdb": True, ".ent": True}
_WRITTEN_ONE = re.compile(r"(?<=[A-Z])1(?![0-9])")  # A1B1 is AB

logger = logging.getLogger("qsdb")


def model(
    sequences: Sequences,
    output: PathLike,
    *,
    db: Database | PathLike | None = None,
    template: str | None = None,
    stoichiometry: str | None = None,
    msa: PathLike | Sequence[PathLike] = (),
    max_identity: float = 1.0,
    released_before: date | str | None = None,
    ranker: PathLike | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Write an all-atom model of one complex as mmCIF or PDB format, and return one row that describes it.

    `sequences` is what `templates` takes. The template is the best-ranked one, within any `template` (an entry or an
    assembly) and any `stoichiometry` (such as A2B2, the sequences being A, B...). It decides the numbers of copies.
    """
    path = Path(output).expanduser()
    if path.suffix.lower() not in _IS_PDB:
        raise InputError(f"cannot tell which format to write {path} in; end its name with .cif or .pdb")
    check_unused(path, overwrite=overwrite)
    require_extra()
    query, *others = read_queries(sequences, msa=msa)
    if others:
        raise InputError(f"the sequences make {len(others) + 1} complexes, and a model is of one; give one at a time")
    database, limits = as_database(db), make_limits(max_identity, released_before=released_before)
    (lookup,) = find_templates(database, [query], limits, jobs=None)
    if not len(lookup.templates):
        raise InputError(why_no_templates(lookup, limits))
    ranked = lookup.templates.with_columns(predicted_qs=predict_qs(database, lookup, ranker=ranker))
    ranked = ranked.with_row_index("row").sort("predicted_qs", descending=True, maintain_order=True)
    row, built = _first_model(database, lookup, _narrowed(database, ranked, template, stoichiometry), seed)
    facts = {"template": row["assembly_id"], "stoichiometry": row["stoichiometry"]}
    facts |= {key: round(row[key], 3) for key in ("identity", "coverage", "predicted_qs")}
    recorded = {key: str(value) for key, value in facts.items()}
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.write_text(model_text(built, recorded, name=query.name, as_pdb=_IS_PDB[path.suffix.lower()]), "utf-8")
    origins = np.concatenate([built.origins[unit] for unit in built.assembly.chains])
    counts = np.bincount(origins, minlength=len(Origin)).tolist()
    faults = asdict(find_faults(built.chains, built.assembly))
    _warn(row["predicted_qs"], counts[Origin.LEFT_OUT], faults)
    residues = {"residues": len(origins)} | {origin.name.lower(): counts[origin] for origin in list(Origin)[1:]}
    return pl.DataFrame([{"file": str(path)} | facts | residues | {"faults": sum(faults.values())}])


def _narrowed(
    database: Database, ranked: pl.DataFrame, template: str | None, stoichiometry: str | None
) -> pl.DataFrame:
    if template is not None:
        entry_id, name = database.resolve(template)
        own = ranked.filter(entry_id=entry_id) if name is None else ranked.filter(assembly_id=f"{entry_id}-{name}")
        if own.is_empty():
            best = ", ".join(ranked["assembly_id"].head(5))
            raise InputError(f"{template} is not among the templates that `qsdb templates` lists; the best are: {best}")
        ranked = own
    if stoichiometry is not None:
        wanted = _WRITTEN_ONE.sub("", stoichiometry.strip().upper())
        own = ranked.filter(pl.col("stoichiometry").str.to_uppercase() == wanted)
        if own.is_empty():
            known = ", ".join(ranked["stoichiometry"].unique(maintain_order=True))
            raise InputError(f"no template has the stoichiometry {stoichiometry}; there are: {known}")
        ranked = own
    return ranked


def _first_model(database: Database, lookup: Lookup, ranked: pl.DataFrame, seed: int) -> tuple[dict[str, Any], Model]:
    for row in ranked.iter_rows(named=True):
        structure = load_structures(database.connection, [row["entry_id"]])[row["entry_id"]]
        parts = matched_template(structure, row["assembly_id"], lookup.matches[row["row"]], lookup.query.sequences)
        try:
            return row, build_model(*parts, seed=seed)
        except UnusableTemplate as error:
            logger.warning("%s cannot be built on: %s", row["assembly_id"], error)
    raise InputError(f"{lookup.query.name} has no usable template")


def _warn(predicted_qs: float, left_out: int, faults: dict[str, int]) -> None:
    if predicted_qs < DOUBTFUL:
        logger.warning(
            "The predicted QS-score is only %.2f: the real quaternary structure may well differ", predicted_qs
        )
    if left_out:
        logger.warning("Left out %d residues, in long stretches with no template; the file lists them", left_out)
    if found := [f"{name.replace('_', ' ')}: {count}" for name, count in faults.items() if count]:
        logger.warning("The model has faults that could not be relaxed (%s); try another --template", ", ".join(found))
