"""Mapping assemblies that are too large to search exhaustively: patches grown from seed pairs, then swaps."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.linking import ranking
from qsdb.scoring.packed import ZERO, Row, row_type, signed
from qsdb.scoring.problem import (
    Problems,
    Table,
    add_offers,
    cell_of,
    inverted,
    parts,
    shared_at,
    taken_weight,
    unmapped,
)

_SEEDING_WORK = 250_000  # pairs of links compared, after which a patch is seeded from one copy only
_TOTAL_WORK = 30_000_000  # and after which from one pair only
# Once a patch is worth this share of a's weight, only its symmetric twins can beat it, and by little. They hold the
# same copy, and get less work.
WHOLE = 0.9
_TWINS_WORK = 6_000_000
_SMALL = 64  # copies; up to here, symmetry is not trusted once a patch has broken it
_SWAP_ROUNDS = 10

# What a free copy would add to a patch at one partner. A copy's offers are chained, and offer 0 is none.
_OFFER = row_type(partner=np.uint32, earlier=np.uint32, gain=np.float64, common=np.float64)
# A free copy's latest and best offers, and its place in the heap, or 0.
_WISH = row_type(latest=np.uint32, best=np.uint32, place=np.uint32)
_RANKED = row_type(appeal=np.float64, copy=np.uint32)
_ONE = np.uint64(1)


@kernel
def grow_mappings(problems: Problems, numbers: np.ndarray, strictness: float) -> None:
    """Grow and refine a mapping for each of those problems, and keep it if it beats the best so far.

    A patch takes in a copy only if it gains `strictness` times the weight of its edges to the mapped ones.
    """
    for k in range(len(numbers)):
        row = problems.rows[numbers[k]]
        a, b, table, pairing, best = parts(problems, numbers[k])
        mapping, gain, common = _cover(a, b, table, row.is_piece, strictness)
        gain, common = _swap(a, b, table, pairing, mapping, gain, common, row.weight)
        if gain * (row.weight - row.common) > row.gain * (row.weight - common):
            row.gain, row.common = gain, common
            for copy in range(len(a)):
                best[copy] = mapping[copy]


@kernel
def _cover(
    a: np.ndarray, b: np.ndarray, table: Table, is_piece: bool, strictness: float
) -> tuple[np.ndarray, float, float]:
    """A mapping, its gain and its common weight: the best patch that any seed pair grows, then the best of the rest."""
    links = table.links
    mapping, best = unmapped(len(a)), unmapped(len(a))
    is_taken = np.zeros(len(b), np.bool_)
    is_barren = np.zeros(len(a), np.bool_)  # no patch can start from it any more
    most_links = ZERO
    for partner in range(len(b)):
        most_links = max(most_links, signed(b[partner].link_stop - b[partner].link_start))
    edges = signed(a[-1].link_stop - a[0].link_start) // 2
    offers = np.empty(1 + min(edges * most_links, len(a) * len(b)), _OFFER)
    wishes, heap = np.empty(len(a), _WISH), np.empty(len(a) + 1, _RANKED)
    offers[0].gain, offers[0].common, heap[0].appeal = 0, 0, np.inf
    added = np.empty(len(a), np.int64)
    # The pairs that this round's patches held, chained by copy. Each would only grow that patch again.
    held, held_before = np.empty(_SEEDING_WORK, np.int64), np.empty(_SEEDING_WORK, np.int64)
    weight = gain = common = 0.0
    for copy in range(len(a)):
        weight += a[copy].weight / 2
    work = 0
    while True:
        is_symmetric = (gain == 0 or len(b) > _SMALL) and not is_piece  # its two ends can look alike
        best_value = best_gain = best_common = 0.0
        is_tried = np.zeros(len(a), np.bool_)
        last_held = unmapped(len(a))
        held_count = 0
        for copy in range(len(a)):
            kind = signed(a[copy].first_alike) if is_symmetric else copy
            if mapping[copy] >= 0 or is_barren[copy] or is_tried[kind]:
                continue
            if best_value and (work > _SEEDING_WORK or best_value > WHOLE * weight):
                break
            is_covered = np.zeros(len(b), np.bool_)
            k = last_held[copy]
            while k >= 0:
                is_covered[signed(b[held[k]].first_alike) if is_symmetric else held[k]] = True
                k = held_before[k]
            seeds, count, steps = _seeds(a[copy], b, table, mapping, is_taken, is_covered, is_symmetric)
            work += steps
            is_tried[kind] = count > 0
            is_barren[copy] = not (count or best_value)
            for seed in range(count):
                size, patch_gain, patch_common, steps = _grow(
                    a, b, table, mapping, is_taken, copy, seeds[seed], strictness, offers, wishes, heap, added
                )
                work += steps
                for k in range(size):
                    is_taken[mapping[added[k]]] = False
                value = _patch_value(a, b, links, mapping, is_taken, added[:size], patch_gain, patch_common, is_piece)
                if value > best_value:
                    best_value, best_gain, best_common = value, patch_gain, patch_common
                    for k in range(len(a)):
                        best[k] = mapping[k]
                for k in range(size):
                    if held_count < len(held) and work <= _SEEDING_WORK:
                        held[held_count], held_before[held_count] = mapping[added[k]], last_held[added[k]]
                        last_held[added[k]] = held_count
                        held_count += 1
                    mapping[added[k]] = -1
                limit = _TWINS_WORK if best_value > WHOLE * weight else _TOTAL_WORK
                if best_value and (work > limit or best_value > weight - 1e-6):
                    break
        if not best_value:
            return mapping, gain, common
        gain += best_gain
        common += best_common
        for copy in range(len(a)):
            mapping[copy] = best[copy]
            if best[copy] >= 0:
                is_taken[best[copy]] = True


@kernel
def _patch_value(
    a: np.ndarray,
    b: np.ndarray,
    links: np.ndarray,
    mapping: np.ndarray,
    was_taken: np.ndarray,
    added: np.ndarray,
    gain: float,
    common: float,
    is_piece: bool,
) -> float:
    """The QS-score of the pairs that a patch adds, times their weight in a."""
    weight_a = weight_b = lost = 0.0
    for k in range(len(added)):
        weight_a += a[added[k]].weight / 2
        if is_piece:  # edges to the earlier patches are shared with nothing
            lost += taken_weight(b[mapping[added[k]]], links, was_taken)
        else:
            weight_b += b[mapping[added[k]]].weight / 2
    return gain / max(max(weight_a + weight_b - common, gain), 1e-9) * weight_a - lost


@kernel
def _seeds(
    copy: Row,
    b: np.ndarray,
    table: Table,
    mapping: np.ndarray,
    is_taken: np.ndarray,
    is_covered: np.ndarray,
    is_symmetric: bool,
) -> tuple[np.ndarray, int, int]:
    """Partners, the likest first; how many are free, inequivalent and could grow a new patch; and the work done."""
    links = table.links
    unlikeness = np.zeros(len(b))
    count = work = 0
    for partner in range(len(b)):
        kind = signed(b[partner].first_alike) if is_symmetric else partner
        if is_taken[partner] or is_covered[kind]:
            continue
        gain = 0.0
        for i in range(copy.link_start, copy.link_stop):
            own = links[i]
            most = 0.0
            for j in range(b[partner].link_start, b[partner].link_stop):
                other = links[j]
                if mapping[own.neighbour] < 0 and not is_taken[other.neighbour]:
                    most = max(most, cell_of(table, own, other, False).gain)
                work += 1
            gain += most
        unlikeness[partner] = -gain / (copy.weight + b[partner].weight + 1e-9)
        is_covered[kind] = gain > 0
        count += gain > 0
    return ranking(unlikeness) if count else mapping, count, work


@kernel
def _grow(
    a: np.ndarray,
    b: np.ndarray,
    table: Table,
    mapping: np.ndarray,
    is_taken: np.ndarray,
    copy: int,
    partner: int,
    strictness: float,
    offers: np.ndarray,
    wishes: np.ndarray,
    heap: np.ndarray,
    added: np.ndarray,
) -> tuple[int, float, float, int]:
    """From one pair, keep adding to `mapping` the neighbouring pair that adds most.

    The number of copies, which are listed in `added`; the two sums that they add; and the work done.
    """
    links = table.links
    for free in range(len(a)):
        wishes[free].latest = wishes[free].best = wishes[free].place = 0
    gain, common = shared_at(a[copy], partner, b, table, mapping)
    size = count = waiting = ZERO
    work = len(a) // 8
    while copy >= 0:
        mapping[copy] = partner
        is_taken[partner] = True
        added[size] = copy
        size += 1
        start, stop = b[partner].link_start, b[partner].link_stop
        for i in range(a[copy].link_start, a[copy].link_stop):
            own = links[i]
            if mapping[own.neighbour] >= 0:
                continue
            wish = wishes[own.neighbour]
            work += signed(stop - start)
            for j in range(start, stop):
                other = links[j]
                cell = cell_of(table, own, other, False)
                if (cell.gain == 0) | is_taken[other.neighbour]:
                    continue
                k = wish.latest
                while k and offers[k].partner != other.neighbour:
                    k = offers[k].earlier
                if not k:
                    count += 1
                    k = np.uint32(count)
                    offers[k].partner, offers[k].earlier, offers[k].gain, offers[k].common = (
                        other.neighbour,
                        wish.latest,
                        0,
                        0,
                    )
                    wish.latest = k
                offers[k].gain += cell.gain
                offers[k].common += cell.common
                wish.best = k if _appeal(offers[k]) > _appeal(offers[wish.best]) else wish.best
            if wish.best:
                waiting += not wish.place
                _raise(wishes, heap, signed(own.neighbour), _appeal(offers[wish.best]), signed(wish.place) or waiting)
        copy = -1
        while waiting and copy < 0:
            free = _pop(wishes, heap, waiting)
            waiting -= 1
            wish = wishes[free]
            offer = offers[wish.best]
            if is_taken[offer.partner]:  # it makes do with its best other offer
                k, wish.best = wish.latest, 0
                while k:
                    if _appeal(offers[k]) > _appeal(offers[wish.best]) and not is_taken[offers[k].partner]:
                        wish.best = k
                    k = offers[k].earlier
                if wish.best:
                    waiting += 1
                    _raise(wishes, heap, free, _appeal(offers[wish.best]), waiting)
                continue
            least = 0.0
            if strictness:
                for i in range(a[free].link_start, a[free].link_stop):
                    least += strictness * links[i].weight * (mapping[links[i].neighbour] >= 0)
            if offer.gain > least:
                copy, partner = free, signed(offer.partner)
                gain += offer.gain
                common += offer.common
    return size, gain, common, work


@kernel(forceinline=True)
def _appeal(offer: Row) -> float:
    """The gain alone would lay weak edges on strong ones, and so scramble the layers of a fibril."""
    return offer.gain + offer.common


@kernel(forceinline=True)
def _raise(wishes: np.ndarray, heap: np.ndarray, copy: int, appeal: float, place: int) -> None:
    """Put a copy at a place in the heap, or as far above as its appeal takes it. The top is place 1."""
    at = np.uint64(place)
    while heap[at >> _ONE].appeal < appeal:
        heap[at] = heap[at >> _ONE]
        wishes[heap[at].copy].place = at
        at >>= _ONE
    heap[at].appeal, heap[at].copy = appeal, copy
    wishes[np.uint64(copy)].place = at


@kernel(forceinline=True)
def _pop(wishes: np.ndarray, heap: np.ndarray, size: int) -> int:
    """Take the keenest of the `size` copies in the heap."""
    top = signed(heap[1].copy)
    appeal, copy = heap[size].appeal, signed(heap[size].copy)
    heap[size].appeal = 0
    at = _ONE
    while at + at < np.uint64(size):
        child = at + at + np.uint64(heap[at + at + _ONE].appeal > heap[at + at].appeal)
        heap[at] = heap[child]
        wishes[heap[at].copy].place = at
        at = child
    _raise(wishes, heap, copy, appeal, signed(at))
    wishes[top].place = 0
    return top


@kernel
def _swap(
    a: np.ndarray,
    b: np.ndarray,
    table: Table,
    pairing: np.ndarray,
    mapping: np.ndarray,
    gain: float,
    common: float,
    weight: float,
) -> tuple[float, float]:
    """Move or exchange copies, in place, while that raises the score. The new gain and common weight."""
    owners = inverted(mapping, len(b))
    gains, commons = np.zeros(len(b)), np.zeros(len(b))
    partners = np.empty(len(b), np.int64)
    for _ in range(_SWAP_ROUNDS):
        start = gain
        for copy in range(len(a)):
            count = add_offers(a[copy], b, table, mapping, gains, commons, partners)
            for k in range(count):
                partner, old = partners[k], mapping[copy]
                if partner == old or (old >= 0 and 2 * gains[partner] < gains[old]):
                    continue
                rival = owners[partner]
                vacated = old if rival >= 0 and old >= 0 and pairing[a[rival].form, b[old].form] >= 0 else -1
                new_gain, new_common = gain, common
                for step in range(3):  # the rival leaves, the copy comes, and the rival takes its place
                    mover = copy if step == 1 else rival
                    if mover >= 0:
                        before = shared_at(a[mover], mapping[mover], b, table, mapping)
                        mapping[mover] = (-1, partner, vacated)[step]
                        after = shared_at(a[mover], mapping[mover], b, table, mapping)
                        new_gain += after[0] - before[0]
                        new_common += after[1] - before[1]
                if new_gain / (weight - new_common) > gain / (weight - common) + 1e-9:
                    gain, common = new_gain, new_common
                    owners[partner] = copy
                    if old >= 0:
                        owners[old] = rival if vacated >= 0 else -1
                else:
                    mapping[copy] = old
                    if rival >= 0:
                        mapping[rival] = partner
            for k in range(count):
                gains[partners[k]] = commons[partners[k]] = 0
        if gain == start:
            break
    return gain, common
