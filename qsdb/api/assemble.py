"""Predicting a crystal's assemblies."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from qsdb.api.inputs import load_inputs, log_notes, only_input
from qsdb.api.surveys import as_classifier, measure, read_evidence, survey_input
from qsdb.errors import InputError
from qsdb.files import PathLike, Paths
from qsdb.interface.assemble import Ranking, compare, deposited_shapes
from qsdb.interface.assembler import Assembler
from qsdb.interface.bridges import LigandSites
from qsdb.interface.classifier import Classifier
from qsdb.interface.companions import with_ligands, with_polymers
from qsdb.interface.crystal_graph import CrystalGraph
from qsdb.interface.links import crystal_graph
from qsdb.interface.survey import check_method
from qsdb.interface.whole import WholeSurvey
from qsdb.outputs import check_unused, replacing
from qsdb.structure.boundaries import Breaks
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.labels import composition
from qsdb.structure.quaternary import describe_assembly
from qsdb.structure.write import mmcif_block, to_gemmi

if TYPE_CHECKING:
    from qsdb.store.connection import Database

logger = logging.getLogger("qsdb")


def assemble(
    source: PathLike,
    *,
    output: PathLike | None = None,
    assembly: int = 1,
    runner_up: int = 0,
    msa: Paths = (),
    method: str | None = None,
    model: Classifier | PathLike | None = None,
    breaks: Breaks | None = None,
    overwrite: bool = False,
    db: "Database | PathLike | None" = None,
) -> pl.DataFrame:
    """The likeliest closed assemblies of a crystal, the largest first. The file's own assembly records are not seen.

    There is one for each piece of the asymmetric unit. `output` is an mmCIF file for the one numbered `assembly`.
    Each comes with the nucleic acids, peptides and ligands that go with it. The first row lists the `runners_up`, and
    `runner_up=1` gives the first of those in place of the answer. `deposited` compares a row with the file's records.
    """
    check_method(method)
    if output is not None and Path(output).suffix.lower() not in (".cif", ".mmcif"):
        raise InputError(f"the assembly is written as mmCIF; end the name {output} with .cif")
    if output is not None:
        check_unused(Path(output).expanduser(), overwrite=overwrite)
    classifier, evidence = as_classifier(model), read_evidence(msa)
    given = only_input(load_inputs(source, db=db, breaks=breaks))
    log_notes([given])
    name, structure = given.name, given.structure
    if given.part:
        raise InputError(f"{name} names an assembly, but one is predicted from the whole crystal; name the entry alone")
    whole = survey_input(given, [], [], method)
    found = whole.proteins
    if not found.profiles:
        raise InputError(f"{name} has no protein chain of 20 or more residues with backbone atoms")
    if evidence:
        evidence.check((chain.sequence for chain in structure.chains if chain.sequence), f"the chains of {name}")
    measured = measure(given, found, list(range(len(found.interfaces))), evidence)
    if doubt := next(filter(None, found.unjudged), None):
        logger.warning("%s: the prediction gets no confidence, since %s", name, doubt)
    has_confidence = bool(found.crystal or found.interfaces) and not (doubt or found.problem)
    chains, sites = structure.chains, LigandSites(structure, whole.crystal)
    graph = crystal_graph(whole, sites)
    assembler = Assembler.load(None if isinstance(model, Classifier) else model)
    ranking = Ranking.of(graph, classifier.log_odds(measured), assembler)
    if not 0 <= runner_up < len(ranking.answers):
        raise InputError(f"there is no runner-up {runner_up}; {name} has {len(ranking.answers) - 1}")
    predictions = ranking.predictions(runner_up, chains, found.lattice)
    deposited = deposited_shapes(structure, found.interfaces, graph)
    if not 1 <= assembly <= len(predictions):
        raise InputError(f"there is no assembly {assembly}; {name} gives {len(predictions)}")
    rows, finder = [], InterfaceFinder(chains)
    completed = [with_polymers(each.assembly, whole) for each in predictions]
    for number, (each, complete) in enumerate(zip(predictions, completed, strict=True), 1):
        shape = describe_assembly(each.assembly, finder)
        is_first = number == 1 and has_confidence
        rows.append(
            {
                "source": name,
                "assembly": number,
                "chain_count": len(each.assembly.chains),
                "stoichiometry": shape.stoichiometry,
                "symmetry": shape.symmetry,
                "confidence": each.confidence if has_confidence else None,
                "chains": [chains[k].chain_id for k in np.unique(each.assembly.chains)],
                "interfaces": [_link_name(whole, graph, k) for k in each.links if k < len(found.interfaces)],
                "composition": composition(shape.stoichiometry, [chains[k] for k in complete.chains]),
                "buried_area": round(2 * float(each.shape.areas.sum()), 1),
                "deciding_interface": _link_name(whole, graph, ranking.deciding_link(runner_up)) if is_first else None,
                "runners_up": ranking.runners_up() if is_first and not runner_up else [],
                "deposited": compare(each.shape, deposited),
            }
        )
    if output is not None:
        title = f"Assembly predicted by qsdb from {structure.entry_id}"
        chosen = with_ligands(completed[assembly - 1], sites)
        written = to_gemmi(chains, chosen, name=structure.entry_id, title=title, ligands=structure.ligands)
        with replacing(Path(output).expanduser(), overwrite=overwrite) as scratch:
            scratch.write_text(mmcif_block(written).as_string(), encoding="utf-8")
    texts = dict.fromkeys(("deciding_interface", "deposited"), pl.String)
    lists = dict.fromkeys(("interfaces", "runners_up"), pl.List(pl.String))
    return pl.DataFrame(rows, schema_overrides={**texts, **lists, "confidence": pl.Float64})


def _link_name(found: WholeSurvey, graph: CrystalGraph, link: int | None) -> str | None:
    """As `A:B -x,y,-z`."""
    if link is None:
        return None
    if link < len(found.proteins.interfaces):
        pair, how = (found.interfaces[link].chain_a, found.interfaces[link].chain_b), found.operator_names[link]
    else:
        pair, how = graph.chains[graph.edges[graph.edges[:, 2] == link][0, :2]], "through another polymer"
    return f"{':'.join(found.chains[index].chain_id for index in pair)} {how}"
