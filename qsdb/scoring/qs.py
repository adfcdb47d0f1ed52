"""The QS-score (Bertoni et al. 2017, equation 6), under the chain mapping that maximises it or under a given one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qsdb.errors import InputError
from qsdb.scoring import DECIMALS
from qsdb.scoring.filaments import map_filaments, without_surplus
from qsdb.scoring.graph import Graph
from qsdb.scoring.overlap import index_contacts
from qsdb.scoring.packing import pack
from qsdb.scoring.pairing import align_needed, filled_by_position, pair_by_position
from qsdb.scoring.pairs import pose_problem, score_mapping, score_rows
from qsdb.scoring.problem import Problem, inverted, pairable_copies, shared_sums

_LISTED_CHAINS = 60


@dataclass(frozen=True)
class Score:
    qs_global: float
    qs_best: float
    mapping: dict[str, str]  # copy ids of the first assembly to those of the second


def score_pairs(graphs: Sequence[Graph], pairs: np.ndarray) -> np.ndarray:
    """(P, 2) `qs_global` and `qs_best` for (P, 2) indexes in `graphs`, each of which has a chain.

    Memory grows with the square of the distinct sequences, so give a few thousand at most.
    """
    return _Batch(graphs, pairs).scores()


def score_against(
    reference: Graph, graphs: Sequence[Graph], *, mapping: Mapping[str, str] | None = None, by_position: bool = False
) -> list[Score]:
    """The score of each graph against one reference, with the mapping from the graph's chains to the reference's.

    A `mapping` of copy ids, in that direction, takes the place of the search; two of its chains that do not align but
    are equally long are paired by position. `by_position` pairs the n-th residues of all sequences, with no alignment.
    """
    if mapping is not None:
        return [_score_given(graph, reference, mapping, by_position) for graph in graphs]
    pairs = np.column_stack([np.arange(len(graphs)), np.full(len(graphs), len(graphs))])
    batch = _Batch([*graphs, reference], pairs, by_position=by_position, keep_mappings=True)
    scores = batch.scores().tolist()
    partners = iter(batch.kept.tolist())
    found = []
    for graph, (qs_global, qs_best) in zip(graphs, scores, strict=True):
        own = zip(graph.copy_ids, partners, strict=False)
        found.append(Score(qs_global, qs_best, {name: reference.copy_ids[k] for name, k in own if k >= 0}))
    return found


def chains_without_partner(graph: Graph, reference: Graph) -> tuple[list[str], list[str]]:
    """The copy ids of each that no chain of the other may pair with, whatever the mapping."""
    batch = _Batch([graph, reference], np.array([0, 1]))
    problem = batch.problem(0, 1)
    found = {}
    for network, is_pairable in zip((problem.a, problem.b), pairable_copies(problem), strict=True):
        lonely = np.sort(network.copies["given"][~is_pairable])
        found[network.number] = [batch.graphs[network.number].copy_ids[k] for k in lonely]
    return found[0], found[1]


class _Batch:
    """Pairs of graphs, packed and with their residues paired."""

    def __init__(
        self, graphs: Sequence[Graph], pairs: np.ndarray, *, by_position: bool = False, keep_mappings: bool = False
    ) -> None:
        self.graphs = graphs
        self.pairs = np.ascontiguousarray(pairs, np.int64).reshape(-1, 2)
        self.packed, self.sequences = pack(graphs)
        if by_position:
            self.residues = pair_by_position(self.sequences)
        else:
            self.residues = align_needed(self.sequences, self.packed.graphs, self.packed.forms, self.pairs)
        self.kept = np.full(len(self.packed.copies) if keep_mappings else 0, -1)  # as `score_mapping` fills it

    def scores(self) -> np.ndarray:
        scores = np.empty((len(self.pairs), 2))
        rows = np.argsort(self.pairs[:, 1], kind="stable")  # a second graph is indexed once for all its pairs
        is_filament = self.are_filaments(self.pairs[rows])
        score_rows(self.packed, self.residues, self.pairs, rows[~is_filament], scores, self.kept)
        for row in rows[is_filament].tolist():
            first, second = self.pairs[row].tolist()
            scores[row] = self.score(*map_filaments(self.problem(first, second)), first)
        return scores.round(DECIMALS)

    def are_filaments(self, pairs: np.ndarray) -> np.ndarray:
        """(P,) bool: both wind, and one at least is known as a piece of a filament."""
        has_screw = np.array([graph.has_screw for graph in self.graphs], np.bool_)
        is_helical = np.array([graph.is_helical for graph in self.graphs], np.bool_)
        first, second = pairs[:, 0], pairs[:, 1]
        return has_screw[first] & has_screw[second] & (is_helical[first] | is_helical[second])

    def problem(self, first: int, second: int) -> Problem:
        return pose_problem(self.packed, self.residues, first, second, index_contacts(self.packed, second))

    def score(self, problem: Problem, mapping: np.ndarray, first: int) -> tuple[float, float]:
        gain, common = shared_sums(problem, mapping)
        return score_mapping(self.packed, self.residues, problem, mapping, gain, common, first, self.kept)


def _score_given(graph: Graph, reference: Graph, mapping: Mapping[str, str], by_position: bool) -> Score:
    own, partners = _indexes(graph, list(mapping)), _indexes(reference, list(mapping.values()))
    for names, copy, partner in zip(mapping.items(), graph.copies[own], reference.copies[partners], strict=True):
        if graph.members[copy].is_nucleic != reference.members[partner].is_nucleic:
            raise InputError(
                f"the mapping pairs chain {names[0]} with the reference's {names[1]}, but only one is a nucleic acid"
            )
    # With one type throughout, no chain is kept for a better match.
    untyped = [replace(each, types=np.zeros_like(each.types)) for each in (graph, reference)]
    batch = _Batch(untyped, np.array([0, 1]), by_position=by_position)
    if not by_position:
        batch.residues = filled_by_position(batch.residues, batch.sequences)
    problem = batch.problem(0, 1)
    if problem.a.number != 0:
        own, partners = partners, own
    places_a, places_b = (inverted(each.copies["given"].copy(), len(each.copies)) for each in (problem.a, problem.b))
    chosen = np.full(len(places_a), -1)
    for names, copy, partner in zip(mapping.items(), places_a[own], places_b[partners], strict=True):
        if not problem.may_pair[problem.a.copies[copy]["form"], problem.b.copies[partner]["form"]]:
            raise InputError(
                f"the mapping pairs chain {names[0]} with the reference's {names[1]}, whose sequences neither align "
                "nor are equally long; pair their residues by position, or leave them out"
            )
        chosen[copy] = partner
    if batch.are_filaments(batch.pairs)[0]:
        problem = without_surplus(problem, chosen)
    qs_global, qs_best = np.round(batch.score(problem, chosen, 0), DECIMALS).tolist()
    return Score(qs_global, qs_best, dict(mapping))


def _indexes(graph: Graph, names: list[str]) -> list[int]:
    """The copies that one side of a mapping names."""
    indexes = {name: index for index, name in enumerate(graph.copy_ids)}
    for name, count in Counter(names).items():
        if name not in indexes:
            choices = ", ".join(graph.copy_ids[:_LISTED_CHAINS])
            raise InputError(f"the mapping names chain {name}, which is not among those that are scored: {choices}")
        if count > 1:
            raise InputError(f"the mapping uses chain {name} {count} times; a chain has one partner")
    return [indexes[name] for name in names]
