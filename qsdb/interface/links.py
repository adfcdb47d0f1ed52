"""From a surveyed crystal to its graph: which proteins are alike, and what holds each pair of them together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from qsdb.interface.bridges import Bridge, LigandSites
from qsdb.interface.burial import Burial
from qsdb.interface.companions import Surroundings
from qsdb.interface.crystal_graph import AVERAGED, MEASURES, STEPS, SUMMED, CrystalGraph
from qsdb.interface.features import FEATURES, equivalent_residues
from qsdb.interface.recurrence import group_signatures, signature
from qsdb.interface.whole import WholeSurvey
from qsdb.structure.additives import ADDITIVES
from qsdb.structure.contacts import Interface
from qsdb.structure.model import ATOM_NAMES, IDENTITY, Chain, Ligand
from qsdb.structure.operators import apply, compose, invert

EQUIVALENT = 0.5  # share of contacts that two interfaces of one crystal have in common
MIN_BOUND_AREA = 100.0  # Å² from which a protein binds a nucleic acid or a peptide
MAX_BINDERS = 6  # of one molecule, beyond which each is linked only to the six that bind it best
MANY_BINDERS = 12  # of one molecule, beyond which only those count that bind no other better
COORDINATION = 3.0  # Å from a metal to an atom that binds it
DISULFIDE = 2.5  # Å
IN_POCKET = 25  # atoms of a ligand that touch one protein, under which it counts for less as glue
SAME_SPAN = 2.0  # Å by which the distances of two pairs of proteins on a molecule may differ, if the pairs are alike

_SG = ATOM_NAMES.index("SG")
_IN_STEPS = np.array([1, 1, 1, STEPS])

_Edge = tuple[int, ...]  # the copy that stays, the copy that moves, and the twelve integers of its symmetry


def crystal_graph(found: WholeSurvey, sites: LigandSites, bridges: Sequence[list[Bridge]] = ()) -> CrystalGraph:
    """The graph of a survey with a protein in it. `bridges` are those of its interfaces, if they are at hand."""
    survey, chains = found.proteins, found.chains
    lattice = survey.lattice
    proteins = _proteins(chains, np.unique(lattice.chains).tolist())
    classes = _equivalence_classes(chains, survey.interfaces, proteins).tolist()
    bridges = bridges or [sites.bridges(each) for each in survey.interfaces]
    measures = [
        _measures(burial, own, sites.ligands) | _chemistry(features)
        for burial, features, own in zip(survey.burials, np.nan_to_num(survey.features), bridges, strict=False)
    ]
    links: dict[_Edge, int] = {}
    for (stays, moves, index), *ways in zip(lattice.edges.tolist(), *_both_ways(lattice.symmetries), strict=True):
        if survey.burials[index].area and len(survey.burials[index].atom_pairs):
            links.setdefault((stays, moves, *ways[0]), index)
            links.setdefault((moves, stays, *ways[1]), index)
    spans: dict[frozenset[int], dict[int, float]] = defaultdict(dict)
    for pair, edges, span, kind, area in _shared_molecules(found):
        if edges[0] not in links:
            known = spans[frozenset(proteins[chain] for chain in pair)]
            group = next((k for k, other in known.items() if abs(span - other) < SAME_SPAN), len(classes))
            known.setdefault(group, span)
            links |= dict.fromkeys(edges, len(classes))
            classes.append(group)
            measures.append(dict.fromkeys(MEASURES, 0.0))
        own = measures[links[edges[0]]]
        own[kind] = max(own[kind], area)
    rows = np.array([(*edge, link) for edge, link in sorted(links.items())], np.int32).reshape(-1, 15)
    members = lattice.chains.tolist()
    return CrystalGraph(
        space_group=survey.crystal.space_group if survey.crystal else "P 1",
        chains=lattice.chains.astype(np.int32),
        proteins=np.unique([proteins[chain] for chain in members], return_inverse=True)[1].astype(np.int32),
        lengths=np.array([len(chains[chain].cb) for chain in members], np.int32),
        edges=rows[:, [0, 1, 14]],
        symmetries=rows[:, 2:14].reshape(-1, 3, 4),
        classes=np.unique(classes, return_inverse=True)[1].astype(np.int32),
        measures=np.array([list(each.values()) for each in measures], np.float32).reshape(-1, len(MEASURES)).round(1),
    )


def _both_ways(symmetries: np.ndarray) -> tuple[list[list[int]], list[list[int]]]:
    """(E, 3, 4) fractional operators and their inverses, each as twelve integers."""
    rotations = np.linalg.inv(symmetries[:, :, :3])
    inverses = np.concatenate([rotations, -rotations @ symmetries[:, :, 3:]], axis=2)
    forth, back = (np.rint(each * _IN_STEPS).astype(int).reshape(-1, 12).tolist() for each in (symmetries, inverses))
    return forth, back


def _measures(burial: Burial, bridges: list[Bridge], ligands: Sequence[Ligand]) -> dict[str, float]:
    measures = dict.fromkeys(MEASURES, 0.0) | {"area": burial.area}
    for bridge in bridges:
        ligand = ligands[bridge.ligand]
        if ligand.residues[0].name in ADDITIVES:
            continue
        if ligand.kind == "metal":
            measures["metal"] += max(bridge.first.distance, bridge.second.distance) < COORDINATION
        elif ligand.kind == "ligand":
            fewer, more = sorted((bridge.first.atoms, bridge.second.atoms))
            measures["ligand"] += fewer
            measures["glue"] = max(measures["glue"], fewer * min(more / IN_POCKET, 1) ** 2)
    first, second = burial.first, burial.second
    for a, b in burial.atom_pairs[burial.atom_distances < DISULFIDE].tolist():
        names = first.surface.chain.atom_names[first.atoms[a]], second.surface.chain.atom_names[second.atoms[b]]
        measures["disulfide"] += names == (_SG, _SG)
    return measures


def _chemistry(features: np.ndarray) -> dict[str, float]:
    own = dict(zip(FEATURES, features.tolist(), strict=True))
    return {name: own[name] for name in SUMMED} | {name: own[name] * own["area"] for name in AVERAGED}


def _shared_molecules(found: WholeSurvey) -> Iterator[tuple[tuple[int, int], list[_Edge], float, str, float]]:
    """Each pair of proteins on one nucleic acid or peptide: chains, edges, distance, and the measure with its value."""
    lattice, crystal, chains = found.proteins.lattice, found.proteins.crystal, found.chains
    if not found.mixed.interfaces or (crystal and len(crystal.ncs)):
        return
    copy_of = {chain: copy for copy, chain in enumerate(lattice.chains.tolist())}
    around, seen = Surroundings(found), set[int]()
    to_cartesian = invert(lattice.fractionalizer)
    for index, chain in enumerate(chains):
        if index in seen or index in copy_of or not len(chain.xyz):
            continue
        strands = around.molecule(around.copy(index, IDENTITY))
        seen.update(around.copies[strand].chain for strand in strands)
        areas: dict[int, float] = defaultdict(float)
        for other, link in (each for strand in strands for each in around.neighbours(strand).items()):
            areas[other] += link.area * (link.chain in copy_of)
        binders = sorted((other for other in areas if areas[other] >= MIN_BOUND_AREA), key=lambda other: -areas[other])
        if len(binders) > MANY_BINDERS:  # a ribosome's RNA also touches the proteins of the ribosomes around it
            binders = [other for other in binders if _binds_best(around, other, strands)]
        for one, other in combinations(binders, 2):
            if one not in binders[:MAX_BINDERS]:
                break
            (a, first), (b, second) = around.copies[one], around.copies[other]
            operator = compose(invert(first), second)
            symmetry = compose(lattice.fractionalizer, compose(operator, to_cartesian))
            (forth,), (back,) = _both_ways(symmetry[None])
            is_exact = np.abs((symmetry * _IN_STEPS).ravel() - forth).max() < 0.2
            if is_exact and (crystal or np.allclose(operator, IDENTITY, atol=1e-3)):
                span = float(np.linalg.norm(chains[a].cb.mean(axis=0) - apply(operator, chains[b].cb).mean(axis=0)))
                edges = [(copy_of[a], copy_of[b], *forth), (copy_of[b], copy_of[a], *back)]
                yield (a, b), edges, span, "nucleic_acid" if chain.nucleotides else "peptide", areas[other]


def _binds_best(around: Surroundings, protein: int, strands: list[int]) -> bool:
    neighbours = around.neighbours(protein)
    return max(neighbours, key=lambda other: neighbours[other].area) in strands


def _proteins(chains: Sequence[Chain], indexes: list[int]) -> dict[int, int]:
    """For each of some chains, the first of them that is the same protein."""
    firsts: dict[int, int] = {}
    for index in indexes:
        same = (k for k in dict.fromkeys(firsts.values()) if equivalent_residues(chains[index], chains[k]))
        firsts[index] = next(same, index)
    return firsts


def _equivalence_classes(
    chains: Sequence[Chain], interfaces: Sequence[Interface], proteins: dict[int, int]
) -> np.ndarray:
    """For each interface, the first that makes the same contacts between the same proteins."""
    kinds = defaultdict(list)
    for index, each in enumerate(interfaces):
        pair = proteins[each.chain_a], proteins[each.chain_b]
        sequences = chains[each.chain_a].sequence, chains[each.chain_b].sequence
        contacts = signature(each, sequences, (chains[pair[0]].sequence, chains[pair[1]].sequence))
        kinds[frozenset(pair)].append((index, contacts))
    classes = np.arange(len(interfaces))
    for members in kinds.values():
        indexes, signatures = zip(*members, strict=True)
        classes[list(indexes)] = np.take(indexes, group_signatures(signatures, EQUIVALENT))
    return classes
