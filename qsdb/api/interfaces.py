"""Classifying interfaces."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from qsdb.api.inputs import Input, load_inputs, log_notes, only_input
from qsdb.api.surveys import as_classifier, measure, read_evidence, survey_input
from qsdb.errors import InputError
from qsdb.files import PathLike, Paths, listed, structure_files
from qsdb.ids import printable
from qsdb.interface.bridges import LigandSites
from qsdb.interface.classifier import Classifier, feature_frame
from qsdb.interface.features import FEATURES
from qsdb.interface.mixed_features import MIXED_FEATURES
from qsdb.interface.summary import SUMMARIZED, summarize
from qsdb.interface.survey import assembly_interfaces, check_method
from qsdb.interface.whole import WholeSurvey, mixed_assembly_interfaces
from qsdb.store.rows import interface_ids
from qsdb.structure.boundaries import Breaks
from qsdb.structure.model import IDENTITY

if TYPE_CHECKING:
    from qsdb.evolution.evidence import Evidence
    from qsdb.store.connection import Database

logger = logging.getLogger("qsdb")

_DETAILS = ("pair_kind", "ligands", "molecule_a", "molecule_b")
_NAMES = ("source", "interface_id", "chain_a", "chain_b", "auth_chain_a", "auth_chain_b", "operator", "pair_kind")
_DESCRIBED = pl.Schema(
    dict.fromkeys((*_NAMES, "molecule_a", "molecule_b"), pl.String)
    | dict.fromkeys(("assemblies", "ligands"), pl.List(pl.String))
)


class _Part(NamedTuple):
    """One input's rows, before they are judged."""

    described: pl.DataFrame
    measured: pl.DataFrame
    unjudged: list[str | None]
    sequences: set[str]


def classify(
    *sources: Paths,
    msa: Paths = (),
    method: str | None = None,
    model: Classifier | PathLike | None = None,
    features: bool = False,
    script: PathLike | None = None,
    interface: int | str | None = None,
    breaks: Breaks | None = None,
    overwrite: bool = False,
    db: "Database | PathLike | None" = None,
) -> pl.DataFrame:
    """One row for each distinct interface of files, folders, archives or stored entries, the largest of each first.

    `FILE:2` keeps those of assembly 2, and `FILE:asu` those between the deposited chains. `method="xray"` says that a
    file with no header is a crystal structure, whose B-factors may be used; `"other"` that it is none. `script` is a
    .pml or .cxc file that shows the likeliest interface, or the one whose id ends in `interface`, as 3 or "j1".
    A stored entry has its stored evolutionary evidence, unless `msa` is given. An interface of a trace, or of a protein
    without side chains, gets no probability, and `reasons` says why. Among several inputs, one that cannot be used gets
    one row with its `error`, a column that is otherwise absent.
    """
    check_method(method)
    names = [name for source in listed(*sources) for name in structure_files(source)]
    if not names:
        raise InputError("there are no structure files to classify")
    if script is not None:
        from qsdb.interface.viewer import script_files

        script_files(script := Path(script).expanduser(), overwrite=overwrite)
        if len(names) > 1:
            raise InputError(f"a script shows one structure, and there are {len(names)}")
    elif interface is not None:
        raise InputError("--interface chooses what --script shows; give both")
    classifier, evidence = as_classifier(model), read_evidence(msa)
    examine = partial(_examine, method=method, evidence=evidence)
    load = partial(load_inputs, db=db, breaks=breaks)
    if script is None:
        return _rows(_examine_all(names, load, examine), classifier, evidence, names, features)
    given = only_input(load(names[0]))
    log_notes([given])
    shown, found, sites, kept = examine(given)
    rows = _rows([shown], classifier, evidence, names, features)
    _write_script(rows, found, sites, kept, interface, Path(script), overwrite)
    return rows


def _examine_all(names: list[str], load: Callable[[str], list[Input]], examine: Callable[..., tuple]) -> list[_Part]:
    """Among several, one that cannot be used is a row with its `error`."""
    parts: list[_Part] = []
    failures = []

    @contextmanager
    def reporting(name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            failures.append(error)
            described = pl.DataFrame({"source": [printable(name)], "error": [printable(str(error))]})
            parts.append(
                _Part(described, feature_frame(np.full((1, len(FEATURES)), np.nan, np.float32)), [None], set())
            )

    for name in names:
        with reporting(name):
            log_notes(inputs := load(name))
            for each in inputs:
                with reporting(each.name):
                    parts.append(examine(each, is_quiet=each is not inputs[0])[0])
    if len(failures) == len(parts):
        raise failures[0]
    return parts


def _examine(
    given: Input, *, method: str | None, evidence: "Evidence | None", is_quiet: bool = False
) -> tuple[_Part, WholeSurvey, LigandSites, list[int]]:
    """An input's part of the result; and for a script its survey, its ligands, and which interfaces the rows are."""
    structure = given.structure
    known, holders = assembly_interfaces(structure)
    mixed, mixed_holders = mixed_assembly_interfaces(structure)
    found = survey_input(given, known, mixed, method, is_quiet=is_quiet)
    holders += [[]] * (len(found.proteins.interfaces) - len(known))
    holders += mixed_holders + [[]] * (len(found.mixed.interfaces) - len(mixed))
    kept = _chosen(given, found, holders)
    sites = LigandSites(structure, found.crystal, structure.assemblies)
    part = _Part(
        _described(given, found, sites, kept, holders),
        _with_mixed_rows(given, found, kept, evidence),
        [found.unjudged[k] for k in kept],
        {chain.sequence for chain in structure.chains if chain.sequence},
    )
    return part, found, sites, kept


def _rows(
    parts: list[_Part], classifier: Classifier, evidence: "Evidence | None", names: list[str], features: bool
) -> pl.DataFrame:
    if evidence:
        evidence.check(set().union(*(each.sequences for each in parts)), f"the chains of {', '.join(names[:3])}")
    described = pl.concat([pl.DataFrame(schema=_DESCRIBED), *(each.described for each in parts)], how="diagonal")
    measured = pl.concat((each.measured for each in parts), how="diagonal")
    errors = described.select("^error$")
    summaries = pl.Series(map(summarize, measured.select(SUMMARIZED).iter_rows(named=True)), dtype=pl.String)
    calls = _withheld(classifier.predict(measured), [why for each in parts for why in each.unjudged])
    if errors.width:
        calls = calls.select(pl.when(errors["error"].is_null()).then(pl.all()))
    area = measured.select(pl.col("area").cast(pl.Float64).round(3))
    columns = [described.drop(*_DETAILS, *errors.columns), area, calls]
    if features:
        columns.append(measured.drop("area"))
    details = described.select(*_DETAILS, summaries.alias("summary"), *errors.columns)
    return pl.concat([*columns, details], how="horizontal")


def _chosen(given: Input, found: WholeSurvey, holders: list[list[str]]) -> list[int]:
    """The interfaces that an argument asks for, the largest first."""
    kept = np.argsort(-found.areas, kind="stable").tolist()
    if given.part and given.part.lower() == "asu":
        kept = [k for k in kept if np.allclose(found.interfaces[k].operator, IDENTITY, atol=1e-3)]
    elif given.part:
        name = given.assembly().name
        kept = [k for k in kept if name in holders[k]]
    if not kept:
        logger.warning("%s has no interface", given.name)
    return kept


def _described(
    given: Input, found: WholeSurvey, sites: LigandSites, kept: list[int], holders: list[list[str]]
) -> pl.DataFrame:
    structure, rows = given.structure, []
    ids = interface_ids(structure.entry_id, len(found.proteins.interfaces), len(found.mixed.interfaces))
    for k in kept:
        interface = found.interfaces[k]
        pair = structure.chains[interface.chain_a], structure.chains[interface.chain_b]
        names = [chain.chain_id for chain in pair] + [chain.auth_chain_id for chain in pair]
        ligands = [structure.ligands[bridge.ligand].residues[0].name for bridge in sites.bridges(interface)]
        about = found.operator_names[k], found.kinds[k], *(chain.description or None for chain in pair)
        rows.append((given.name, ids[k], *names, *about, holders[k], ligands))
    return pl.DataFrame(rows, _DESCRIBED, orient="row")


def _with_mixed_rows(given: Input, found: WholeSurvey, kept: list[int], evidence: "Evidence | None") -> pl.DataFrame:
    """The features of some interfaces of any kind. A trace's has none."""
    own = [k for k in kept if k < len(found.proteins.interfaces)]
    mixed, matrix = found.mixed_features
    parts = measure(given, found.proteins, own, evidence), feature_frame(matrix, MIXED_FEATURES)
    row_of = {k: row for row, k in enumerate(own + mixed)}
    rows = pl.Series([row_of.get(k) for k in kept], dtype=pl.UInt32)
    return pl.concat(parts, how="diagonal").select(pl.all().gather(rows))


def _withheld(calls: pl.DataFrame, unjudged: list[str | None]) -> pl.DataFrame:
    """The classifier's calls, with the reason in place of each that it cannot make."""
    why = pl.lit(pl.Series(unjudged, dtype=pl.String))
    return calls.with_columns(
        pl.when(why.is_null()).then(pl.col("p_biological", "evidence")), reasons=pl.coalesce(why, "reasons")
    )


def _write_script(
    rows: pl.DataFrame,
    found: WholeSurvey,
    sites: LigandSites,
    kept: list[int],
    wanted: int | str | None,
    script: Path,
    overwrite: bool,
) -> None:
    from qsdb.interface.viewer import write_script

    endings = [each.rpartition("-")[2].removeprefix("i") for each in rows["interface_id"]]
    ending = str(wanted).strip().lower().rpartition("-")[2].removeprefix("i")
    if not kept or (wanted is not None and ending not in endings):
        numbers = ", ".join(each for _, each in sorted(zip(kept, endings, strict=True))) or "none"
        raise InputError(f"there is no interface {1 if wanted is None else wanted} to show; the numbers are: {numbers}")
    if wanted is not None:
        row = endings.index(ending)
    elif rows["p_biological"][0] is None and not (rows["p_biological"] > 0.5).any():
        row = 0  # the largest, which is not judged, beside mere crystal contacts
    else:  # of the biological ones, those with more proteins come first: nobody wants to see a duplex's own
        chance, proteins = pl.col("p_biological"), pl.col("pair_kind").str.count_matches("protein")
        row = rows.select((chance + (chance > 0.5) * proteins).arg_max()).item() or 0
    write_script(found, sites, kept[row], script, overwrite=overwrite)
    logger.info("Wrote %s, which shows %s", script, rows["interface_id"][row])
