"""The chain mapping that maximises qs_global: exact while that is cheap, and grown from seeds beyond."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.growth import WHOLE, grow_mappings
from qsdb.scoring.packed import ZERO, Row, row_type
from qsdb.scoring.problem import CELL, Problems, Table, add_offers, cell_of, parts, taken_weight, unmapped

EXHAUSTIVE_CHAINS = 8  # up to here the search always runs to its end
BOUNDED_CHAINS = 24  # in the smaller assembly; up to here it runs for SEARCH_STEPS, which is often to its end
SEARCH_STEPS = 20_000
CHECKING_STEPS = 2_000  # where growth has found a WHOLE mapping, which leaves little to gain

_STRICTNESS = (0.0, 0.5)  # the second finds assemblies that are made of the same parts, put together differently
_PLAINLY_ALIKE = 0.8

_PLACEMENT = row_type(depth=np.int64, partner=np.int64, gain=np.float64, common=np.float64)


def find_mappings(problems: Problems) -> None:
    """Give each problem its mapping, gain and common weight."""
    rows = problems.rows
    sizes = problems.graphs["copy_stop"] - problems.graphs["copy_start"]
    numbers = np.arange(len(rows))
    for strictness in _STRICTNESS:
        if len(large := numbers[sizes[rows["b"][numbers]] > EXHAUSTIVE_CHAINS]):
            grow_mappings(problems, large, strictness)
        if len(small := numbers[sizes[rows["a"][numbers]] <= BOUNDED_CHAINS]):
            search_mappings(problems, small)
        if not len(large):
            return
        is_open = ~rows["is_proven"] & (rows["gain"] <= _PLAINLY_ALIKE * (rows["weight"] - rows["common"]))
        if not len(numbers := is_open.nonzero()[0]):
            return


@kernel
def search_mappings(problems: Problems, numbers: np.ndarray) -> None:
    """Improve on the mappings of those problems by branch and bound."""
    for k in range(len(numbers)):
        a, b, table, pairing, mapping = parts(problems, numbers[k])
        _branch_and_bound(problems.rows[numbers[k]], a, b, table, pairing, mapping)


@kernel
def _branch_and_bound(
    row: Row, a: np.ndarray, b: np.ndarray, table: Table, pairing: np.ndarray, best: np.ndarray
) -> None:
    """Copy k is placed at depth k, on the most promising partner first. Partner `len(b)` stands for none."""
    links = table.links
    size, width = len(a), len(b)
    is_small = width <= EXHAUSTIVE_CHAINS
    is_symmetric = not (is_small or row.is_piece)  # the first copy then tries one of each kind of partner
    most = _ceilings(table.spans, table.cells, row.is_piece)
    # At [depth, k], the most that copy k can add to the two sums, as far as the placements before that depth show.
    hopes = np.empty((size + 1, size), CELL)
    for copy in range(size):
        hopes[0, copy].gain = hopes[0, copy].common = 0
        for i in range(a[copy].link_start, a[copy].link_stop):
            if links[i].neighbour < copy:
                hopes[0, copy].gain += most[links[i].interface].gain
                hopes[0, copy].common += most[links[i].interface].common
    may_idle = _may_idle(a, b, pairing)
    # A stack of the placements that wait their turn, with the two sums that each would bring the mapping to.
    waiting = np.empty(size * (width + 1), _PLACEMENT)
    gains, commons = np.zeros(width + 1), np.zeros(width + 1)
    partners = np.empty(width, np.int64)
    mapping = unmapped(size)
    is_taken = np.zeros(width + 1, np.bool_)
    bar = row.gain and row.gain / (row.weight - row.common)
    steps = 2**62 if is_small else CHECKING_STEPS if bar > WHOLE else SEARCH_STEPS
    depth = count = ZERO
    gain = common = 0.0
    while steps > 0:
        # A mapping beats the bar if its gain + bar · common is over this.
        needed = bar * row.weight + 1e-9
        for later in range(depth + 1, size):
            needed -= hopes[depth, later].gain + bar * hopes[depth, later].common
        if depth == size:
            if gain + bar * common > needed:
                row.gain, row.common = gain, common
                bar = gain / (row.weight - common)
                for copy in range(size):
                    best[copy] = mapping[copy]
        elif gain + hopes[depth, depth].gain + bar * (common + hopes[depth, depth].common) > needed:
            form = a[depth].form
            add_offers(a[depth], b, table, mapping, gains, commons, partners)
            bottom = count
            for partner in range(width, -1, -1):
                new_gain, new_common = gain + gains[partner], common + commons[partner]
                gains[partner] = commons[partner] = 0
                if partner == width:
                    is_allowed = may_idle[form]
                else:
                    is_repeat = is_symmetric and not depth and b[partner].first_alike != partner
                    is_allowed = not (is_taken[partner] or is_repeat) and pairing[form, b[partner].form] >= 0
                    if is_allowed and row.is_piece:
                        new_common -= taken_weight(b[partner], links, is_taken)
                steps -= is_allowed
                if is_allowed and new_gain + bar * new_common > needed:
                    k = count
                    while k > bottom and waiting[k - 1].gain > new_gain:
                        waiting[k] = waiting[k - 1]
                        k -= 1
                    placement = waiting[k]
                    placement.depth, placement.partner = depth, partner
                    placement.gain, placement.common = new_gain, new_common
                    count += 1
        if not count:
            row.is_proven = True
            return
        count -= 1
        placement = waiting[count]
        for copy in range(placement.depth, depth):
            is_taken[mapping[copy]] = False
            mapping[copy] = -1
        mapping[placement.depth] = placement.partner if placement.partner < width else -1
        is_taken[placement.partner] = True
        depth, gain, common = placement.depth + 1, placement.gain, placement.common
        _lower_hopes(hopes, placement.depth, mapping[placement.depth], a, b, table, most, is_taken)


@kernel(forceinline=True)
def _lower_hopes(
    hopes: np.ndarray,
    copy: int,
    partner: int,
    a: np.ndarray,
    b: np.ndarray,
    table: Table,
    most: np.ndarray,
    is_taken: np.ndarray,
) -> None:
    """Those after a copy is placed: its edges to later copies can now lie only on its partner's edges to free ones."""
    links = table.links
    for later in range(copy + 1, hopes.shape[1]):
        hopes[copy + 1, later] = hopes[copy, later]
    start, stop = (b[partner].link_start, b[partner].link_stop) if partner >= 0 else (b[0].link_stop, b[0].link_stop)
    for i in range(a[copy].link_start, a[copy].link_stop):
        own = links[i]
        if own.neighbour > copy:
            gain = common = 0.0
            for j in range(start, stop):
                other = links[j]
                cell, is_free = cell_of(table, own, other, False), not is_taken[other.neighbour]
                gain, common = max(gain, cell.gain * is_free), max(common, cell.common * is_free)
            hope = hopes[copy + 1, own.neighbour]
            hope.gain -= most[own.interface].gain - gain
            hope.common -= max(0.0, most[own.interface].common - common)


@kernel
def _ceilings(spans: np.ndarray, cells: np.ndarray, is_piece: bool) -> np.ndarray:
    """For each interface of a, the most that an edge can add to the gain, and to the common weight."""
    most = np.zeros(len(spans) // 2, CELL)
    for k in range(len(spans)):
        for place in range(spans[k].stop - spans[k].start):
            cell = cells[spans[k].cell_start + place]
            most[k >> 1].gain = max(most[k >> 1].gain, cell.gain)
            if not is_piece:  # where an edge brings at least as much weight as it has in common
                most[k >> 1].common = max(most[k >> 1].common, cell.common)
    return most


@kernel
def _may_idle(a: np.ndarray, b: np.ndarray, pairing: np.ndarray) -> np.ndarray:
    """For each form of a, whether its copies can be left with no partner."""
    may_idle = np.zeros(len(pairing), np.bool_)
    for form in range(len(pairing)):
        choices = rivals = 0
        for partner in range(len(b)):
            choices += pairing[form, b[partner].form] >= 0
        for copy in range(len(a)):
            is_rival = False
            for target in range(pairing.shape[1]):
                is_rival |= (pairing[form, target] | pairing[a[copy].form, target]) >= 0
            rivals += is_rival
        may_idle[form] = rivals > choices or rivals == 0
    return may_idle
