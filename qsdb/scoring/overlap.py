"""The contacts that interfaces share. Both sums of the QS-score split by pair of interfaces:

gain = Σ max(wA, wB) · (1 − |dA − dB| / 12)        common = Σ min(wA, wB)

qs_global = gain / (WA + WB − common)

The contacts of b are indexed by their two residues. Separately deposited copies of an interface repeat the same pairs
of residues, and are numbered together, so a contact of a meets them a block at a time.
"""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.lanes import ABSENT, LANES, add_lanes
from qsdb.scoring.packed import WEIGHTS, ZERO, Packed, Row, row_type
from qsdb.scoring.problem import Problems

_HASH = np.uint64(0x9E3779B97F4A7C15)

# The blocks that hold a pair of residues. Each pair has two lists: first that of the interfaces in which the lower
# residue is the first chain's, and then that of the others. A block has a lane for each of LANES interfaces.
_LIST = row_type(key=np.int64, last=np.int32, start=np.uint32, stop=np.uint32)


def fill_tables(packed: Packed, maps: np.ndarray, problems: Problems) -> None:
    """`maps` are those of the pairings. Problems with the same b should be together, so that it is indexed once."""
    _fill_tables(
        problems.rows,
        problems.spans,
        problems.cells,
        problems.pairings,
        maps,
        packed.graphs,
        packed.forms,
        packed.interfaces,
        packed.contacts,
        WEIGHTS,
    )


@kernel
def _fill_tables(
    rows: np.ndarray,
    spans: np.ndarray,
    cells: np.ndarray,
    pairings: np.ndarray,
    maps: np.ndarray,
    graphs: np.ndarray,
    forms: np.ndarray,
    interfaces: np.ndarray,
    contacts: np.ndarray,
    weights: np.ndarray,
) -> None:
    cells[0].gain = cells[0].common = 0
    cell_count = np.int64(1)
    done = 0
    while done < len(rows):
        number = rows[done].b
        b = graphs[number]
        form_starts = np.empty(b.form_stop - b.form_start, np.int64)  # a residue's number is this plus its position
        start = 0
        for form in range(len(form_starts)):
            form_starts[form] = start
            start += forms[b.form_start + form].length
        index = _index(interfaces[b.interface_start : b.interface_stop], form_starts, contacts, weights)
        width = (b.interface_stop - b.interface_start + LANES - 1) // LANES * LANES
        sums = _aligned_zeros(4 * width)  # of one interface of a: gains and then commons, for each of its two spans
        while done < len(rows) and rows[done].b == number:
            row = rows[done]
            a = graphs[row.a]
            for i in range(a.interface_stop - a.interface_start):
                interface = interfaces[a.interface_start + i]
                for x in range(len(form_starts)):
                    map_a = pairings[row.pairing_start + interface.form_a * len(form_starts) + x]
                    for y in range(len(form_starts) if map_a >= 0 else 0):
                        map_b = pairings[row.pairing_start + interface.form_b * len(form_starts) + y]
                        if map_b >= 0:
                            ends = np.uint64(map_a), np.uint64(map_b), form_starts[x], form_starts[y]
                            _add_shared(interface, ends, maps, contacts, weights, index, sums)
                for turn in range(2):
                    span = spans[row.span_start + 2 * i + turn]
                    cell_count = _move_sums(sums[2 * width * turn :], width, span, cells, cell_count)
            done += 1


@kernel
def _add_shared(
    interface: Row,
    ends: tuple,
    maps: np.ndarray,
    contacts: np.ndarray,
    weights: np.ndarray,
    index: tuple,
    sums: np.ndarray,
) -> None:
    """Add to an interface's `sums` what it shares with those of two forms of b."""
    map_a, map_b, start_a, start_b = ends
    slots, lists, columns, their_weights, their_distances = index
    width = len(sums) // 4
    at_sums, at_weights, at_distances = sums.ctypes.data, their_weights.ctypes.data, their_distances.ctypes.data
    for k in range(interface.size):
        p = np.int64(maps[map_a + contacts[interface.positions_a + k]])
        q = np.int64(maps[map_b + contacts[interface.positions_b + k]])
        if (p | q) < 0:
            continue
        p += start_a
        q += start_b
        found = slots[_slot(slots, lists, _key(p, q))]  # lists 0 and 1 are empty
        distance = contacts[interface.distances + k]
        weight = weights[distance]
        middle = lists[found].stop
        for side in range(p > q, 1 + (p >= q)):  # a residue with itself is the same from both sides
            for block in range(lists[found].start, lists[found + np.uint32(1)].stop):
                gains = at_sums + 8 * (2 * width * ((block >= middle) ^ side) + columns[block])
                add_lanes(
                    gains,
                    gains + 8 * width,
                    at_weights + 8 * LANES * block,
                    at_distances + 2 * LANES * block,
                    weight,
                    distance,
                )


@kernel
def _move_sums(sums: np.ndarray, width: int, span: Row, cells: np.ndarray, count: int) -> int:
    """Move a span's `width` gains and commons, less the zeros at either end, to after the first `count` cells."""
    start, stop = 0, width
    while start < stop and not sums[np.uint64(width + start)]:
        start += 1
    while start < stop and not sums[np.uint64(width + stop - 1)]:
        stop -= 1
    span.start, span.stop, span.cell_start = start, stop, count
    for k in range(start, stop):
        cell = cells[np.uint64(count + k - start)]
        cell.gain, cell.common = sums[np.uint64(k)], sums[np.uint64(width + k)]
        sums[np.uint64(k)] = sums[np.uint64(width + k)] = 0
    return count + stop - start


@kernel
def _key(p: int, q: int) -> int:
    return min(p, q) << 32 | max(p, q)


@kernel
def _slot(slots: np.ndarray, lists: np.ndarray, key: int) -> np.uint64:
    """The slot of the hash table that holds a key's first list, or the 0 where it would go."""
    mask = np.uint64(len(slots) - 1)
    slot = (np.uint64(key) * _HASH >> np.uint64(32)) & mask
    while slots[slot] and lists[slots[slot]].key != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _index(interfaces: np.ndarray, form_starts: np.ndarray, contacts: np.ndarray, weights: np.ndarray) -> tuple:
    """The hash table, the lists, the first interface of each block, and the weight and distance in each lane."""
    total = ZERO
    for i in range(len(interfaces)):
        total += np.int64(interfaces[i].size)
    size = 1024
    while size < 4 * total and size < total + 2**16:  # sparse while that is cheap
        size *= 2
    slots = np.zeros(2 * size, np.uint32)
    lists = np.empty(2 * total + 2, _LIST)
    own_lists = np.empty(total, np.uint32)
    _open_lists(lists, ZERO, ZERO - 1)
    count = ZERO + 2
    seen = 0
    for i in range(len(interfaces)):  # the lists first count their blocks
        interface = interfaces[i]
        for k in range(interface.size):
            p = form_starts[interface.form_a] + contacts[interface.positions_a + k]
            q = form_starts[interface.form_b] + contacts[interface.positions_b + k]
            slot = _slot(slots, lists, _key(p, q))
            if not slots[slot]:
                slots[slot] = count
                _open_lists(lists, count, _key(p, q))
                count += 2
            own_lists[seen] = slots[slot] + (p > q)
            each = lists[own_lists[seen]]
            each.stop += each.last != i // LANES
            each.last = i // LANES
            seen += 1
    blocks = 0
    for k in range(count):
        each = lists[k]
        each.start = blocks
        blocks += each.stop
        each.stop, each.last = each.start, -1
    columns = np.empty(blocks, np.uint32)
    their_weights, their_distances = _aligned_zeros(blocks * LANES), np.empty(blocks * LANES, np.uint16)
    for lane in range(blocks * LANES):
        their_distances[lane] = ABSENT
    seen = 0
    for i in range(len(interfaces)):
        interface = interfaces[i]
        for k in range(interface.size):
            each = lists[own_lists[seen]]
            each.stop += each.last != i // LANES
            each.last = i // LANES
            columns[np.uint32(each.stop - 1)] = i // LANES * LANES
            at = np.uint64((each.stop - 1) * LANES + i % LANES)
            their_distances[at] = contacts[interface.distances + k]
            their_weights[at] = weights[their_distances[at]]
            seen += 1
    return slots, lists, columns, their_weights, their_distances


@kernel
def _open_lists(lists: np.ndarray, start: int, key: int) -> None:
    for k in range(start, start + 2):
        lists[k].key, lists[k].last, lists[k].stop = key, -1, 0


@kernel
def _aligned_zeros(size: int) -> np.ndarray:
    """Zeros of which no block straddles two lines of the cache."""
    zeros = np.zeros(size + LANES)
    start = -np.int64(zeros.ctypes.data) // 8 % LANES
    return zeros[start : start + size]
