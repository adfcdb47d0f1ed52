"""Classifying interfaces, and predicting assemblies from them."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from qsdb.api.inputs import Input, load_inputs, log_notes, only_input
from qsdb.errors import InputError
from qsdb.files import PathLike, structure_files
from qsdb.interface.bridges import LigandSites
from qsdb.interface.classifier import Classifier, feature_frame
from qsdb.interface.survey import Survey, assembly_interfaces, check_method, find_placement, survey
from qsdb.interface.whole import WholeSurvey, mixed_assembly_interfaces, survey_whole
from qsdb.outputs import check_unused, replacing
from qsdb.store.evidence import load_evidence
from qsdb.store.rows import interface_ids
from qsdb.structure.boundaries import Breaks
from qsdb.structure.contacts import Interface
from qsdb.structure.model import IDENTITY

if TYPE_CHECKING:
    from qsdb.evolution.evidence import Evidence
    from qsdb.store.connection import Database

logger = logging.getLogger("qsdb")

Paths = PathLike | Iterable[PathLike]

_NAMES = ("source", "interface_id", "chain_a", "chain_b", "auth_chain_a", "auth_chain_b", "operator", "pair_kind")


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
    A stored entry has its stored evolutionary evidence, unless `msa` is given. Only an interface between two proteins
    with side chains gets a probability; for any other, `reasons` says why not.
    """
    check_method(method)
    names = [name for group in sources for source in _listed(group) for name in structure_files(source)]
    if not names:
        raise InputError("there are no structure files to classify")
    if script is not None:
        from qsdb.interface.viewer import script_files

        script_files(script := Path(script).expanduser(), overwrite=overwrite)
        if len(names) > 1:
            raise InputError(f"a script shows one structure, and there are {len(names)}")
    elif interface is not None:
        raise InputError("--interface chooses what --script shows; give both")
    classifier, evidence = _classifier(model), _evidence(msa)
    descriptions, measurements = [], []
    unjudged: list[str | None] = []
    sequences: set[str] = set()
    for name in names:
        inputs = load_inputs(name, db=db, breaks=breaks)
        if script is not None:
            inputs = [only_input(inputs)]
        log_notes(inputs)
        for each in inputs:
            known, holders = assembly_interfaces(each.structure)
            mixed, mixed_holders = mixed_assembly_interfaces(each.structure)
            found = _survey(each, known, mixed, method, is_quiet=each is not inputs[0])
            holders += [[]] * (len(found.proteins.interfaces) - len(known))
            holders += mixed_holders + [[]] * (len(found.mixed.interfaces) - len(mixed))
            kept = _chosen(each, found, holders)
            sites = LigandSites(each.structure, found.crystal, each.structure.assemblies)
            descriptions.append(_described(each, found, sites, kept, holders))
            measurements.append(_with_mixed_rows(each, found, kept, evidence))
            unjudged += map(found.unjudged.__getitem__, kept)
            sequences |= {chain.sequence for chain in each.structure.chains if chain.sequence}
    if evidence:
        evidence.check(sequences, f"the chains of {', '.join(names[:3])}")
    measured = pl.concat(measurements, how="diagonal")
    area = measured.select(pl.col("area").cast(pl.Float64).round(3))
    columns = [pl.concat(descriptions), area, _withheld(classifier.predict(measured), unjudged)]
    if features:
        columns.append(measured.drop("area"))
    rows = pl.concat(columns, how="horizontal")
    if script is not None:
        _write_script(rows, found, sites, kept, interface, Path(script), overwrite)
    return rows


def assemble(
    source: PathLike,
    *,
    output: PathLike | None = None,
    assembly: int = 1,
    msa: Paths = (),
    method: str | None = None,
    model: Classifier | PathLike | None = None,
    breaks: Breaks | None = None,
    overwrite: bool = False,
    db: "Database | PathLike | None" = None,
) -> pl.DataFrame:
    """The likeliest closed assemblies of a crystal, the largest first. The file's own assembly records are not seen.

    There is one for each piece of the asymmetric unit. `output` is an mmCIF file for the one numbered `assembly`.
    Proteins decide the assembly, and then take the nucleic acids, peptides and ligands that go with them.
    """
    from qsdb.interface.assemble import assemble as predict
    from qsdb.interface.companions import with_ligands, with_polymers
    from qsdb.structure.contacts import InterfaceFinder
    from qsdb.structure.labels import composition
    from qsdb.structure.quaternary import describe_assembly
    from qsdb.structure.write import mmcif_block, to_gemmi

    check_method(method)
    if output is not None and Path(output).suffix.lower() not in (".cif", ".mmcif"):
        raise InputError(f"the assembly is written as mmCIF; end the name {output} with .cif")
    if output is not None:
        check_unused(Path(output).expanduser(), overwrite=overwrite)
    classifier, evidence = _classifier(model), _evidence(msa)
    given = only_input(load_inputs(source, db=db, breaks=breaks))
    log_notes([given])
    name, structure = given.name, given.structure
    if given.part:
        raise InputError(f"{name} names an assembly, but one is predicted from the whole crystal; name the entry alone")
    whole = _survey(given, [], [], method)
    found = whole.proteins
    if not found.profiles:
        raise InputError(f"{name} has no protein chain of 20 or more residues with backbone atoms")
    if evidence:
        evidence.check((chain.sequence for chain in structure.chains if chain.sequence), f"the chains of {name}")
    measured = _measured(given, found, list(range(len(found.interfaces))), evidence)
    if doubt := next(filter(None, found.unjudged), None):
        logger.warning("%s: the prediction gets no confidence, since %s", name, doubt)
    has_confidence = bool(found.crystal or found.interfaces) and not (doubt or found.problem)
    chains, operators = structure.chains, whole.operator_names
    predictions = predict(chains, found.interfaces, found.lattice, found.areas, classifier.log_odds(measured))
    if not 1 <= assembly <= len(predictions):
        raise InputError(f"there is no assembly {assembly}; {name} gives {len(predictions)}")
    rows, finder = [], InterfaceFinder(chains)
    completed = [with_polymers(each.assembly, whole) for each in predictions]
    for number, (each, complete) in enumerate(zip(predictions, completed, strict=True), 1):
        shape = describe_assembly(each.assembly, finder)
        joints = [(found.interfaces[k], operators[k]) for k in each.interfaces]
        rows.append(
            {
                "source": name,
                "assembly": number,
                "chain_count": len(each.assembly.chains),
                "stoichiometry": shape.stoichiometry,
                "composition": composition(shape.stoichiometry, [chains[k] for k in complete.chains]),
                "symmetry": shape.symmetry,
                "confidence": each.confidence if has_confidence else None,
                "chains": [chains[k].chain_id for k in np.unique(each.assembly.chains)],
                "interfaces": [f"{chains[i.chain_a].chain_id}:{chains[i.chain_b].chain_id} {op}" for i, op in joints],
            }
        )
    if output is not None:
        title = f"Assembly predicted by qsdb from {structure.entry_id}"
        chosen = with_ligands(completed[assembly - 1], LigandSites(structure, whole.crystal))
        written = to_gemmi(chains, chosen, name=structure.entry_id, title=title, ligands=structure.ligands)
        with replacing(Path(output).expanduser(), overwrite=overwrite) as scratch:
            scratch.write_text(mmcif_block(written).as_string(), encoding="utf-8")
    return pl.DataFrame(rows, schema_overrides={"interfaces": pl.List(pl.String), "confidence": pl.Float64})


def _listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _classifier(model: Classifier | PathLike | None) -> Classifier:
    return model if isinstance(model, Classifier) else Classifier.load(model)


def _evidence(msa: Paths) -> "Evidence | None":
    if not (paths := _listed(msa)):
        return None
    from qsdb.evolution.evidence import Evidence
    from qsdb.evolution.formats import read_alignment

    return Evidence([read_alignment(path) for path in paths])


def _survey(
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
        rows.append((given.name, ids[k], *names, found.operator_names[k], found.kinds[k], holders[k], ligands))
    schema = dict.fromkeys(_NAMES, pl.String) | dict.fromkeys(("assemblies", "ligands"), pl.List(pl.String))
    return pl.DataFrame(rows, pl.Schema(schema), orient="row")


def _with_mixed_rows(given: Input, found: WholeSurvey, kept: list[int], evidence: "Evidence | None") -> pl.DataFrame:
    """The features of some interfaces of any kind. A mixed one has only its area."""
    own = [k for k in kept if k < len(found.proteins.interfaces)]
    row_of = {k: row for row, k in enumerate(own)}
    rows = pl.Series([row_of.get(k) for k in kept], dtype=pl.UInt32)
    measured = _measured(given, found.proteins, own, evidence).select(pl.all().gather(rows))
    return measured.with_columns(area=pl.Series(found.areas[kept], nan_to_null=True))


def _measured(given: Input, found: Survey, kept: list[int], evidence: "Evidence | None") -> pl.DataFrame:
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


def _withheld(calls: pl.DataFrame, unjudged: list[str | None]) -> pl.DataFrame:
    """The classifier's calls, with the reason in place of each that it cannot make."""
    why = pl.lit(pl.Series(unjudged, dtype=pl.String))
    return calls.with_columns(
        pl.when(why.is_null()).then(pl.col("p_biological", "evidence")), reasons=pl.coalesce(why, "reasons")
    )


def _signals(name: str, evidence: "Evidence", found: Survey, kept: list[int]) -> pl.DataFrame:
    """The evolutionary features of some interfaces. If they all lack a signal, the user is told why."""
    from qsdb.evolution.evidence import FEATURES

    signals = [evidence.signals(found.burials[k]) for k in kept]
    for kind in ("fingerprint", "covariation"):
        if signals and all(reasons := [getattr(each, kind).reason for each in signals]):
            logger.warning("%s has no %s evidence: %s", name, kind, reasons[0])
    return pl.DataFrame([each.features for each in signals], pl.Schema(dict.fromkeys(FEATURES, pl.Float64)))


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
    else:
        row = rows["p_biological"].arg_max() or 0
    write_script(found, sites, kept[row], script, overwrite=overwrite)
    logger.info("Wrote %s, which shows %s", script, rows["interface_id"][row])
