"""One assembly laid on another, and the contacts that only one of them has."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.scoring.graph import Graph
from qsdb.sequence.align import align
from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.operators import apply, superpose

CLOSE = 3.0  # Å between two Cβ atoms that lie on each other
TOUCHING = 8.0  # Å between those of a contact that is worth showing

_SEEDS = 8  # chains, the longest, on which a fit is started
_ROUNDS = 5
_SAMPLE = 20_000  # residues at most that a fit looks at


class Side(NamedTuple):
    chains: Sequence[Chain]
    assembly: Assembly


class Match(NamedTuple):
    """The N residues that two mapped chain copies both have."""

    copy_ids: tuple[str, str]  # in the first assembly, and in the second
    positions: np.ndarray  # (2, N): in each one's sequence
    points: np.ndarray  # (2, N, 3): their Cβ atoms, where each assembly has them


class Fit(NamedTuple):
    operator: np.ndarray  # (3, 4): moves the second assembly
    fitted: int  # residues that it brings within CLOSE of their partners
    compared: int
    rmsd: float  # of those fitted


class Residue(NamedTuple):
    copy_id: str
    position: int  # in its chain's sequence


class OwnContact(NamedTuple):
    residues: tuple[Residue, Residue]
    distance: float
    other_distance: float | None  # in the other assembly; None if that lacks one of the chains


def match_residues(first: Side, second: Side, mapping: Mapping[str, str], *, by_position: bool = False) -> list[Match]:
    """`mapping` is from the second's copy ids to the first's, as a `Score` against the first has it."""
    places = [{copy_id: k for k, copy_id in enumerate(side.assembly.copy_ids)} for side in (first, second)]
    matches = []
    for other_id, own_id in mapping.items():
        copies = places[0][own_id], places[1][other_id]
        a, b = (side.chains[side.assembly.chains[k]] for side, k in zip((first, second), copies, strict=True))
        partners = a.positions if by_position else _aligned(a, b)[a.positions]
        _, own, other = np.intersect1d(partners, b.positions, return_indices=True)
        points = apply(first.assembly.operators[copies[0]], a.cb[own])
        other_points = apply(second.assembly.operators[copies[1]], b.cb[other])
        positions = np.array([a.positions[own], b.positions[other]])
        matches.append(Match((own_id, other_id), positions, np.array([points, other_points])))
    return matches


def _aligned(a: Chain, b: Chain) -> np.ndarray:
    if a.nucleotides:
        return align(a.nucleotides.replace("U", "T"), b.nucleotides.replace("U", "T"), is_nucleic=True).mapping
    return align(a.sequence, b.sequence).mapping


def fit_core(matches: Sequence[Match]) -> Fit:
    """The motion that lays the largest rigid part on its partner. A fit of everything would leave no part in place."""
    usable = sorted((each.points for each in matches if each.points.shape[1] >= 3), key=lambda each: -each.shape[1])
    if not usable:
        raise InputError("they have no homologous chains to be laid on each other by")
    everything = np.concatenate(usable, axis=1)
    sample = everything[:, :: 1 + everything.shape[1] // _SAMPLE]
    seeds = [half for each in usable[:_SEEDS] for half in (each, *np.array_split(each, 2, axis=1))]
    operators = [_refined(superpose(moving, fixed), sample) for fixed, moving in [sample, *seeds] if len(fixed) >= 3]
    best = max(operators, key=lambda operator: np.count_nonzero(_gaps(operator, sample) < CLOSE))
    gaps = _gaps(best, everything)
    close = gaps[gaps < CLOSE]
    return Fit(best, len(close), len(gaps), float(np.sqrt(np.mean(close**2))) if len(close) else float("nan"))


def _refined(operator: np.ndarray, points: np.ndarray) -> np.ndarray:
    for reach in np.linspace(2 * CLOSE, CLOSE, _ROUNDS):
        is_near = _gaps(operator, points) < reach
        if is_near.sum() >= 3:
            operator = superpose(points[1][is_near], points[0][is_near])
    return operator


def _gaps(operator: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(apply(operator, points[1]) - points[0], axis=1)


def own_contacts(graph: Graph, matches: Sequence[Match], side: int) -> Iterator[OwnContact]:
    """The contacts of assembly `side`, 0 or 1, whose residues are far apart in the other, or on a chain that it lacks.

    A residue that is merely unobserved there says nothing.
    """
    elsewhere = {}  # by copy id, where the other assembly has each residue
    for match in matches:
        copy = graph.copies[graph.copy_ids.index(match.copy_ids[side])]
        points = elsewhere[match.copy_ids[side]] = np.full((len(graph.members[copy].sequence), 3), np.nan)
        points[match.positions[side]] = match.points[1 - side]
    for copy_a, copy_b, index in graph.edges.tolist():
        interface, id_a, id_b = graph.interfaces[index], graph.copy_ids[copy_a], graph.copy_ids[copy_b]
        distances = interface.distances * DISTANCE_UNIT
        is_own = distances < TOUCHING
        is_mapped = id_a in elsewhere and id_b in elsewhere
        if is_mapped:
            gaps = elsewhere[id_a][interface.positions_a] - elsewhere[id_b][interface.positions_b]
            others = np.linalg.norm(gaps, axis=1)
            is_own &= others > CONTACT_CUTOFF
        for k in np.flatnonzero(is_own).tolist():
            residues = Residue(id_a, int(interface.positions_a[k])), Residue(id_b, int(interface.positions_b[k]))
            yield OwnContact(residues, float(distances[k]), float(others[k]) if is_mapped else None)
