"""The QS-score (Bertoni et al. 2017, equation 6), under the chain mapping that maximises it or under a given one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qsdb.errors import InputError
from qsdb.scoring import DECIMALS
from qsdb.scoring.filaments import FilamentPair
from qsdb.scoring.finishing import score_mappings, settle_mappings
from qsdb.scoring.graph import Graph
from qsdb.scoring.mapping import find_mappings
from qsdb.scoring.overlap import fill_tables
from qsdb.scoring.packing import pack
from qsdb.scoring.pairing import align_needed, fill_pairings, filled_by_position, pair_by_position
from qsdb.scoring.problem import Problems, blank_problems, copies_of, may_pair, most_cells, pairable_copies

_LISTED_CHAINS = 60
_CELLS_AT_ONCE = 100_000  # of several problems, so that they stay in the processor's cache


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
    batch = _Batch([*graphs, reference], pairs, by_position=by_position)
    given = batch.packed.copies["given"].tolist()
    starts = batch.packed.graphs["copy_start"].tolist()
    found = {}
    for _, problems, scores in batch.solved():
        partners = iter(problems.mappings.tolist())
        for a, b, both in zip(problems.rows["a"].tolist(), problems.rows["b"].tolist(), scores.tolist(), strict=True):
            places = zip(range(starts[a], starts[a] + len(batch.graphs[a].copies)), partners, strict=False)
            mapped = [(given[k], given[starts[b] + partner]) for k, partner in places if partner >= 0]
            ordered = sorted(mapped if a < b else (pair[::-1] for pair in mapped))
            names = graphs[min(a, b)].copy_ids
            found[min(a, b)] = Score(both[0], both[1], {names[own]: reference.copy_ids[k] for own, k in ordered})
    return [found[number] for number in range(len(graphs))]


def chains_without_partner(graph: Graph, reference: Graph) -> tuple[list[str], list[str]]:
    """The copy ids of each that no chain of the other may pair with, whatever the mapping."""
    batch = _Batch([graph, reference], np.array([0, 1]))
    problem = batch.problems(batch.pairs)
    found = {}
    for number, copies, is_pairable in zip(batch.pairs[0], copies_of(problem), pairable_copies(problem), strict=True):
        found[number] = [batch.graphs[number].copy_ids[k] for k in np.sort(copies["given"][~is_pairable])]
    return found[0], found[1]


class _Batch:
    """Pairs of graphs, packed and with their residues paired. Of each, the smaller or else the lighter comes first."""

    def __init__(self, graphs: Sequence[Graph], pairs: np.ndarray, *, by_position: bool = False) -> None:
        self.graphs = graphs
        self.packed, self.sequences = pack(graphs)
        pairs = np.ascontiguousarray(pairs, np.int64).reshape(-1, 2)
        if by_position:
            self.residues = pair_by_position(self.sequences)
        else:
            self.residues = align_needed(self.packed, self.sequences, pairs)
        sizes = np.array([len(graph.copies) for graph in graphs])
        ranks = np.lexsort([self.packed.graphs["weight"], sizes]).argsort()
        self.pairs = np.where(ranks[pairs[:, :1]] > ranks[pairs[:, 1:]], pairs[:, ::-1], pairs)

    def scores(self) -> np.ndarray:
        scores = np.empty((len(self.pairs), 2))
        for rows, _, found in self.solved():
            scores[rows] = found
        return scores

    def solved(self) -> Iterator[tuple[np.ndarray, Problems, np.ndarray]]:
        """Some rows of `pairs` at a time, with their problems, mapped, and their scores."""
        rows = self.pairs[:, 1].argsort(kind="stable")  # the larger graph is indexed once for all its pairs
        if any(graph.is_helical for graph in self.graphs) and len({len(graph.copies) for graph in self.graphs}) > 1:
            is_filament = self.are_filaments(self.pairs[rows])
            for row in rows[is_filament, None]:
                problem = self.problems(self.pairs[row])
                FilamentPair(self.packed, problem).map()
                yield row, problem, self.score(problem)
            rows = rows[~is_filament]
        ends = most_cells(self.packed, self.pairs[rows]).cumsum()
        start = 0
        while start < len(rows):
            stop = ends.searchsorted(ends[start] + _CELLS_AT_ONCE)
            problems = self.problems(self.pairs[rows[start:stop]])
            find_mappings(problems)
            settle_mappings(problems, True)
            yield rows[start:stop], problems, self.score(problems)
            start = stop

    def are_filaments(self, pairs: np.ndarray) -> np.ndarray:
        """(P,) bool: they differ in length, both wind, and one at least is known as a piece of a filament."""
        facts = np.array([(len(graph.copies), graph.has_screw, graph.is_helical) for graph in self.graphs])
        (size_a, winds_a, is_helical_a), (size_b, winds_b, is_helical_b) = facts[pairs].transpose(1, 2, 0)
        return (size_a != size_b) & (winds_a & winds_b & (is_helical_a | is_helical_b) > 0)

    def problems(self, pairs: np.ndarray) -> Problems:
        problems = blank_problems(self.packed, pairs)
        fill_pairings(self.packed, self.residues, problems)
        fill_tables(self.packed, self.residues.maps, problems)
        return problems

    def score(self, problems: Problems) -> np.ndarray:
        return score_mappings(self.packed, self.residues, problems).round(DECIMALS)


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
    problem = batch.problems(batch.pairs)
    if batch.pairs[0, 0]:
        own, partners = partners, own
    a, b = copies_of(problem)
    is_allowed = may_pair(problem)
    for names, copy, partner in zip(
        mapping.items(), a["given"].argsort()[own], b["given"].argsort()[partners], strict=True
    ):
        if not is_allowed[a["form"][copy], b["form"][partner]]:
            raise InputError(
                f"the mapping pairs chain {names[0]} with the reference's {names[1]}, whose sequences neither align "
                "nor are equally long; pair their residues by position, or leave them out"
            )
        problem.mappings[copy] = partner
    settle_mappings(problem, False)
    if batch.are_filaments(batch.pairs)[0]:
        FilamentPair(batch.packed, problem).trim()
    [(qs_global, qs_best)] = batch.score(problem).tolist()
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
