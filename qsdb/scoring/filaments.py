"""Two pieces of filaments, whose lengths are arbitrary: the shorter is scored against its best match in the longer."""

import numpy as np

from qsdb.components import components
from qsdb.kernels import kernel
from qsdb.scoring.finishing import settle_mappings
from qsdb.scoring.growth import grow_mappings
from qsdb.scoring.mapping import BOUNDED_CHAINS, find_mappings, search_mappings
from qsdb.scoring.packed import Packed
from qsdb.scoring.problem import Problems, pairable_copies

MIN_LIKENESS = 0.2  # QS-score of two interfaces, from which both filaments have that kind
FIRM_SHARE = 0.002  # of the heaviest edge's weight; a lighter edge holds nothing together
MIN_STRAND = 3  # copies

_PERFECT = 0.9999  # what the rounding of coordinates leaves of a score of 1
_ONLY = np.zeros(1, np.int64)  # the number of the one problem


class _Filament:
    """One side of a problem, with each of its edges seen from both ends."""

    def __init__(self, packed: Packed, number: int, is_pairable: np.ndarray) -> None:
        graph = packed.graphs[number]
        copies = packed.copies[graph["copy_start"] : graph["copy_stop"]]
        self.is_pairable = is_pairable
        self.weight = graph["weight"]
        self.interfaces = packed.interfaces[graph["interface_start"] : graph["interface_stop"]]
        self.links = packed.links[2 * graph["edge_start"] : 2 * graph["edge_stop"]]
        self.owners = np.arange(len(copies)).repeat(copies["link_stop"] - copies["link_start"])
        self.neighbours = self.links["neighbour"].astype(np.int64)

    def weight_among(self, is_counted: np.ndarray) -> float:
        """The weight of the edges whose two copies both count."""
        return self.links["weight"] @ (is_counted[self.owners] & is_counted[self.neighbours]) / 2

    def count_strands(self, likeness: np.ndarray) -> int | None:
        """The pieces that are held together by interfaces that the other filament also has, by their best `likeness`.

        None if two of them touch firmly, for then the filaments differ in how they pack, which is no matter of length.
        """
        ends, weights = np.column_stack([self.owners, self.neighbours]), self.links["weight"]
        strands = components(ends[likeness[self.links["interface"]] >= MIN_LIKENESS], len(self.is_pairable))
        is_firm = weights >= FIRM_SHARE * weights.max(initial=0)
        is_between = strands[self.owners] != strands[self.neighbours]
        if (is_firm & is_between & self.is_pairable[self.owners] & self.is_pairable[self.neighbours]).any():
            return None
        return int(np.count_nonzero(np.bincount(strands) >= MIN_STRAND))


class FilamentPair:
    """One problem of two filaments of different lengths."""

    def __init__(self, packed: Packed, problem: Problems) -> None:
        self.problem = problem
        self.row = problem.rows[0]
        in_a, in_b = pairable_copies(problem)
        self.a, self.b = _Filament(packed, self.row["a"], in_a), _Filament(packed, self.row["b"], in_b)
        self.guide, *best = _compare(problem.spans, problem.cells, self.a.interfaces, self.b.interfaces)
        strands_a, strands_b = map(_Filament.count_strands, (self.a, self.b), best)
        self.is_built_alike = strands_a is not None and strands_a == strands_b

    def map(self) -> None:
        """Settle on the mapping that maximises the score, less the weight that differs by length alone."""
        if self.is_built_alike:
            self.problem.mappings[:] = self._search()
        else:
            find_mappings(self.problem)
        settle_mappings(self.problem, True)
        self.trim()

    def trim(self) -> None:
        """Leave out the edges of the copies that could pair, and that the mapping leaves over."""
        if self.is_built_alike:
            self.row["weight"] = self._trimmed_weight(self.problem.mappings)

    def _trimmed_weight(self, mapping: np.ndarray) -> float:
        weight = self.a.weight_among((mapping >= 0) | ~self.a.is_pairable)
        return weight + self.b.weight_among(self._is_taken(mapping) | ~self.b.is_pairable)

    def _is_taken(self, mapping: np.ndarray) -> np.ndarray:
        is_taken = np.zeros(len(self.b.is_pairable) + 1, np.bool_)
        is_taken[mapping] = True
        return is_taken[:-1]

    def _search(self) -> np.ndarray:
        trial = self._trial(is_piece=True)
        grow_mappings(trial._replace(cells=self.guide), _ONLY, 0.0)
        best, score = trial, self._settle(trial)
        if score >= _PERFECT:
            return best.mappings
        trial = self._trial(is_piece=False)
        grow_mappings(trial, _ONLY, 0.0)
        if (plain := self._settle(trial)) > score:
            best, score = trial, plain
        if len(best.mappings) > BOUNDED_CHAINS:
            return best.mappings
        trial = self._trial(is_piece=True)
        trial.mappings[:] = best.mappings
        trial.rows["gain"] = best.rows["gain"]
        trial.rows["common"] = best.rows["common"] - self.b.weight_among(self._is_taken(best.mappings))
        search_mappings(trial, _ONLY)
        return trial.mappings if self._settle(trial) > score else best.mappings

    def _trial(self, *, is_piece: bool) -> Problems:
        """A copy of the problem, with nothing mapped."""
        rows = self.problem.rows.copy()
        if is_piece:
            rows["is_piece"], rows["weight"] = True, self.a.weight
        return self.problem._replace(rows=rows, mappings=self.problem.mappings.copy())

    def _settle(self, trial: Problems) -> float:
        """And give the corrected score."""
        settle_mappings(trial, True)
        gain, common = trial.rows["gain"][0], trial.rows["common"][0]
        return gain and gain / (self._trimmed_weight(trial.mappings) - common)


@kernel
def _compare(
    spans: np.ndarray, cells: np.ndarray, in_a: np.ndarray, in_b: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cells to guide the search; and for each interface of a, and of b, its best QS-score with one of the other's.

    The plain gain is highest where weak edges lie on strong ones. The guide's is highest where like lies on like.
    """
    guide = np.empty_like(cells)
    guide[0] = cells[0]
    best_a, best_b = np.zeros(len(in_a)), np.zeros(len(in_b))
    for k in range(len(spans)):
        i = k // 2
        for j in range(spans[k].start, spans[k].stop):
            place = spans[k].cell_start + j - spans[k].start
            likeness = cells[place].gain / (in_a[i].weight + in_b[j].weight - cells[place].common)
            guide[place].gain, guide[place].common = cells[place].common * likeness, 0
            best_a[i], best_b[j] = max(best_a[i], likeness), max(best_b[j], likeness)
    return guide, best_a, best_b
