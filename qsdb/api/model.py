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

from qsdb.api.lookup import find_templates, rank_templates
from qsdb.api.queries import Sequences, read_queries
from qsdb.api.templates import make_limits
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
from qsdb.store.templates import load_labels
from qsdb.templates.candidates import why_no_templates
from qsdb.templates.hits import runs
from qsdb.templates.lookup import Answer
from qsdb.templates.query import Query
from qsdb.templates.ranges import ranges_text
from qsdb.templates.ranker import load_ranker
from qsdb.templates.rows import answer_rows
from qsdb.templates.segments import Span

DOUBTFUL = 0.3  # predicted QS-score

_IS_PDB = {".cif": False, ".mmcif": False, ".pdb": True, ".ent": True}
_WRITTEN_ONE = re.compile(r"(?<=[A-Z])1(?![0-9])")  # A1B1 is AB

logger = logging.getLogger("qsdb")


def model(
    sequences: Sequences,
    output: PathLike,
    *,
    db: Database | PathLike | None = None,
    region: int | None = None,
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

    `sequences` is what `templates` takes. The model is of one of its regions: `region`, or else the best covered that
    has a fitting template. That is the best-ranked one, within any `template` (an entry or an assembly) and any
    `stoichiometry` (such as A2B2, the sequences being A, B...). It decides the numbers of copies.
    """
    path = Path(output).expanduser()
    if path.suffix.lower() not in _IS_PDB:
        raise InputError(f"cannot tell which format to write {path} in; end its name with .cif or .pdb")
    check_unused(path, overwrite=overwrite)
    require_extra()
    database, limits = as_database(db), make_limits(max_identity, released_before=released_before)
    query, *others = read_queries(sequences, database, msa=msa)
    if others:
        raise InputError(f"the sequences make {len(others) + 1} complexes, and a model is of one; give one at a time")
    (answer,) = find_templates(database, [query], limits, jobs=None)
    if not answer.lookups:
        raise InputError(why_no_templates(answer.findings, limits))
    predicted = rank_templates(database, answer.lookups, load_ranker(ranker))
    ranked = answer_rows(answer, predicted, load_labels(database, answer.entry_ids))
    row, built = _first_model(database, answer, _narrowed(database, ranked, region, template, stoichiometry), seed)
    facts = {"template": row["assembly_id"], "stoichiometry": row["stoichiometry"]}
    facts |= {key: round(row[key], 3) for key in ("identity", "coverage", "predicted_qs")}
    place = {"region": row["region"], "region_ranges": row["region_ranges"]}
    recorded = {key: str(value) for key, value in (facts | place).items()}
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.write_text(model_text(built, recorded, name=query.name, as_pdb=_IS_PDB[path.suffix.lower()]), "utf-8")
    origins = np.concatenate([built.origins[unit] for unit in built.assembly.chains])
    counts = np.bincount(origins, minlength=len(Origin)).tolist()
    faults = asdict(find_faults(built.chains, built.assembly))
    place["left_out_ranges"] = _left_out(query, built) or None
    _warn(
        row["predicted_qs"],
        place["left_out_ranges"],
        _regions(ranked.filter(pl.col("region") != row["region"])),
        faults,
    )
    residues = {"residues": len(origins)} | {origin.name.lower(): counts[origin] for origin in list(Origin)[1:]}
    return pl.DataFrame([{"file": str(path)} | facts | residues | {"faults": sum(faults.values())} | place])


def _narrowed(
    database: Database, ranked: pl.DataFrame, region: int | None, template: str | None, stoichiometry: str | None
) -> pl.DataFrame:
    if region is not None:
        if region not in ranked["region"].to_list():
            raise InputError(f"{ranked['query'][0]} has no region {region}; it has: {_regions(ranked)}")
        ranked = ranked.filter(region=region)
    if template is not None:
        entry_id, name = database.resolve(template)
        own = ranked.filter(entry_id=entry_id) if name is None else ranked.filter(assembly_id=f"{entry_id}-{name}")
        if own.is_empty():
            best = ", ".join(ranked["assembly_id"].unique(maintain_order=True).head(5))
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


def _regions(rows: pl.DataFrame) -> str:
    listed = rows.unique("region", maintain_order=True).select("region", "region_ranges").rows()
    return ", ".join(f"{number} ({ranges})" for number, ranges in listed)


def _first_model(database: Database, answer: Answer, ranked: pl.DataFrame, seed: int) -> tuple[dict[str, Any], Model]:
    for row in ranked.iter_rows(named=True):
        structure = load_structures(database.connection, [row["entry_id"]])[row["entry_id"]]
        lookup = answer.lookups[row["region"] - 1]
        match = lookup.matches[lookup.templates["assembly_id"].to_list().index(row["assembly_id"])]
        try:
            return row, build_model(*matched_template(structure, row["assembly_id"], match, lookup.region), seed=seed)
        except UnusableTemplate as error:
            logger.warning("%s cannot be built on: %s", row["assembly_id"], error)
    raise InputError(f"{answer.findings.query.name} has no usable template")


def _left_out(query: Query, built: Model) -> str:
    """The ranges of the query that no chain of the model has."""
    is_absent = {sequence: np.ones(len(sequence), bool) for sequence in query.sequences}
    for chain in built.chains:
        is_absent[chain.sequence][chain.positions] = False
    return ranges_text((index, Span(*run)) for index, own in enumerate(is_absent.values()) for run in runs(own, 1))


def _warn(predicted_qs: float, left_out: str | None, other_regions: str, faults: dict[str, int]) -> None:
    if predicted_qs < DOUBTFUL:
        logger.warning(
            "The predicted QS-score is only %.2f: the real quaternary structure may well differ", predicted_qs
        )
    if left_out:
        others = f"; --region builds another: {other_regions}" if other_regions else ""
        logger.warning("Left out %s, which this template does not cover%s", left_out, others)
    if found := [f"{name.replace('_', ' ')}: {count}" for name, count in faults.items() if count]:
        logger.warning("The model has faults that could not be relaxed (%s); try another --template", ", ".join(found))
