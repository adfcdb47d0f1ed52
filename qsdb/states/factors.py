"""What sets a state's entries apart from those of a complex's other states.

Crystal forms are counted, and not entries: fifty soaks of one crystal are one observation.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from math import comb
from typing import NamedTuple

FALSE_ALARMS = 0.05  # the chance that a complex gets any association, if its factors have nothing to do with its states

_MIN_GAP = 0.5  # between the shares of the two sides, for a difference to be listed
# An entry has one value of each of these, or an unknown one. To lack one value is to have another, so that is not told.
_CATEGORIES = frozenset({"pH", "method", "protein", "construct"})


class Factor(NamedTuple):
    kind: str
    name: str


class Observation(NamedTuple):
    """An entry."""

    state: str
    crystal_form: str
    factors: Collection[Factor]
    stoichiometry: str = ""  # of its state


class Difference(NamedTuple):
    state: str
    factor: Factor
    forms_with: int
    forms: int
    other_forms_with: int
    other_forms: int
    p_value: float
    is_association: bool
    is_pooled: bool  # it is of all the states of one stoichiometry, against those of any other


def find_differences(observations: Sequence[Observation]) -> list[Difference]:
    """Of one complex. An association passes Fisher's exact test, corrected for all that the complex could show."""
    kin: dict[str, set[str]] = defaultdict(set)
    for each in observations:
        kin[each.stoichiometry].add(each.state)
    own = list(_tables(observations))
    is_usual = {(state, factor): 2 * a >= n for state, factor, (a, n, _, _) in own}
    tables = [({state}, factor, counts) for state, factor, counts in own]
    # What makes a hexamer would tell neither of two hexamers from the rest.
    pooled = _tables([each._replace(state=each.stoichiometry) for each in observations])
    tables += [(kin[name], factor, counts) for name, factor, counts in pooled if len(kin[name]) > 1]
    # With two states, each table is the other's mirror image.
    repeats = 2 if sum(map(len, kin.values())) == 2 else 1
    limit = _level([_least_p(a + c, n, n + m) for _, _, (a, n, c, m) in tables], repeats)
    found: dict[tuple[str, Factor], Difference] = {}
    for states, factor, (a, n, c, m) in tables:
        p_value, gap = fisher_test(a, n, c, m), a / n - c / m
        if (abs(gap) < _MIN_GAP and p_value > limit) or (gap < 0 and factor.kind in _CATEGORIES):
            continue
        is_pooled = len(states) > 1
        for state in sorted(states):
            if is_pooled and is_usual.get((state, factor)) != (gap > 0):
                continue  # it does not hold of this one
            if (state, factor) not in found or p_value < found[state, factor].p_value:
                found[state, factor] = Difference(state, factor, a, n, c, m, p_value, p_value <= limit, is_pooled)
    return list(found.values())


@lru_cache(maxsize=65536)
def fisher_test(a: int, n: int, c: int, m: int) -> float:
    """The two-sided chance of shares as unlike as `a` of `n` and `c` of `m`."""
    ways = [comb(n, k) * comb(m, a + c - k) for k in range(max(0, a + c - m), min(n, a + c) + 1)]
    seen = comb(n, a) * comb(m, c)
    return sum(each for each in ways if each <= seen) / sum(ways)


def _least_p(having: int, n: int, total: int) -> float:
    """The lowest p-value that any table with these margins has."""
    ends = max(0, having - (total - n)), min(n, having)
    return min(fisher_test(a, n, having - a, total - n) for a in ends)


def _level(least: Sequence[float], repeats: int) -> float:
    """Bonferroni's level, counting only the tests that could reach it (Tarone 1990)."""
    count = 1
    while sum(p <= FALSE_ALARMS / count for p in least) > count * repeats:
        count += 1
    return FALSE_ALARMS / count


def _tables(observations: Sequence[Observation]) -> Iterator[tuple[str, Factor, tuple[int, int, int, int]]]:
    """For each state and factor: its forms with the factor and all its forms, then the same for the other states."""
    forms = defaultdict(list)
    for each in observations:
        forms[each.state, each.crystal_form].append(each.factors)
    sizes = Counter(state for state, _ in forms)
    having: dict[Factor, Counter[str]] = defaultdict(Counter)
    known: dict[str, Counter[str]] = defaultdict(Counter)
    for (state, _), entries in forms.items():
        kinds = Counter(kind for factors in entries for kind in {factor.kind for factor in factors} & _CATEGORIES)
        for kind in kinds:
            known[kind][state] += 1
        for factor, count in Counter(factor for factors in entries for factor in factors).items():
            if 2 * count >= kinds.get(factor.kind, len(entries)):  # a form has what half of its entries have
                having[factor][state] += 1
    for factor, counts in sorted(having.items()):
        totals = known[factor.kind] if factor.kind in _CATEGORIES else sizes
        total, holders = totals.total(), counts.total()
        for state, n in sorted(totals.items()):
            if n < total and holders < total:
                yield state, factor, (counts[state], n, holders - counts[state], total - n)
