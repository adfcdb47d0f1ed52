"""The contacts that interfaces share. Both sums of the QS-score split by pair of interfaces:

qs_global = Σ max(wA, wB) · (1 − |dA − dB| / 12)  /  (WA + WB − Σ min(wA, wB))
"""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packing import FORM_A, FORM_B, FORMS, INTERFACES, SEQUENCE, START, Packed
from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT

_HASH = np.uint64(0x9E3779B97F4A7C15)


class ContactIndex(NamedTuple):
    """One graph's contacts, in both orientations, in a hash table on their two residues."""

    form_starts: np.ndarray  # residue = form_starts[form] + position
    slots: np.ndarray  # the key or -1, and the start and end of its contacts in the arrays below
    oriented: np.ndarray
    values: np.ndarray  # weight, and distance over the cutoff


@kernel(inline="always")
def _slot(slots: np.ndarray, key: int) -> np.uint64:
    """Where `key` is, or the empty slot where it would go."""
    mask = np.uint64(len(slots) - 1)
    slot = (np.uint64(key) * _HASH >> np.uint64(32)) & mask
    while slots[slot, 0] != key and slots[slot, 0] != -1:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def index_contacts(packed: Packed, graph: int, weights: np.ndarray) -> ContactIndex:
    here, after = packed.graphs[graph], packed.graphs[graph + 1]
    form_starts = np.zeros(after[FORMS] - here[FORMS] + 1, np.int64)
    for form, sequence in enumerate(packed.forms[here[FORMS] : after[FORMS], SEQUENCE]):
        form_starts[form + 1] = form_starts[form] + packed.code_starts[sequence + 1] - packed.code_starts[sequence]
    interfaces, contacts = packed.interfaces[here[INTERFACES] : after[INTERFACES] + 1], packed.contacts
    first, total = interfaces[0, START], 2 * (interfaces[-1, START] - interfaces[0, START])
    slots, filled = np.full((2048, 3), -1, np.int64), 0
    keys = np.empty(total, np.int64)
    for i in range(len(interfaces) - 1):
        start_a, start_b = form_starts[interfaces[i, FORM_A]], form_starts[interfaces[i, FORM_B]]
        slots = _with_room(slots, filled + 2 * (interfaces[i + 1, START] - interfaces[i, START]))
        for k in range(interfaces[i, START], interfaces[i + 1, START]):
            a, b = start_a + contacts[0, k], start_b + contacts[1, k]
            for side, key in enumerate((a << 32 | b, b << 32 | a)):
                slot = _slot(slots, key)
                filled += slots[slot, 0] < 0
                slots[slot, 0] = keys[2 * (k - first) + side] = key
                slots[slot, 1] += 1
    start = 0
    for row in range(len(slots)):
        count = slots[row, 1] + 1
        slots[row, 1] = slots[row, 2] = start
        start += count
    oriented, values = np.empty(total, np.uint32), np.empty((total, 2))
    for i in range(len(interfaces) - 1):
        for k in range(interfaces[i, START], interfaces[i + 1, START]):
            for side in range(2):
                slot = _slot(slots, keys[2 * (k - first) + side])
                at = slots[slot, 2]
                slots[slot, 2] += 1
                oriented[at] = 2 * i + side
                values[at, 0], values[at, 1] = (
                    weights[contacts[2, k]],
                    contacts[2, k] * (DISTANCE_UNIT / CONTACT_CUTOFF),
                )
    return ContactIndex(form_starts, slots, oriented, values)


@kernel
def _with_room(slots: np.ndarray, keys: int) -> np.ndarray:
    size = len(slots)
    while size < 2 * keys:
        size *= 2
    if size == len(slots):
        return slots
    larger = np.full((size, 3), -1, np.int64)
    for key, count, _ in slots:
        if key >= 0:
            slot = _slot(larger, key)
            larger[slot, 0], larger[slot, 1] = key, count
    return larger


@kernel
def overlap_table(
    packed: Packed,
    graph: int,
    index: ContactIndex,
    size: int,
    pairing: np.ndarray,
    maps: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """The two sums, for each interface i of `graph` and each oriented interface o of the indexed graph's `size`.

    They are in row 2 · size · i + o. `pairing[form, indexed form]` is where their alignment starts in `maps`, or -1.
    """
    interfaces = packed.interfaces[packed.graphs[graph, INTERFACES] : packed.graphs[graph + 1, INTERFACES] + 1]
    table = np.zeros((2 * size * (len(interfaces) - 1), 2))
    for i in range(len(interfaces) - 1):
        span = slice(interfaces[i, START], interfaces[i + 1, START])
        for x, map_a in enumerate(pairing[interfaces[i, FORM_A]]):
            if map_a < 0:
                continue
            for y, map_b in enumerate(pairing[interfaces[i, FORM_B]]):
                if map_b >= 0:
                    _add_shared(
                        table[2 * size * i :],
                        packed.contacts[0][span],
                        packed.contacts[1][span],
                        packed.contacts[2][span],
                        maps[map_a:],
                        maps[map_b:],
                        (index.form_starts[x] << 32) + index.form_starts[y],
                        index,
                        weights,
                    )
    return table


@kernel
def _add_shared(
    row: np.ndarray,
    positions_a: np.ndarray,
    positions_b: np.ndarray,
    distances: np.ndarray,
    map_a: np.ndarray,
    map_b: np.ndarray,
    offset: int,
    index: ContactIndex,
    weights: np.ndarray,
) -> None:
    slots, oriented, values = index.slots, index.oriented, index.values
    for k in range(len(distances)):
        a, b = np.int64(map_a[positions_a[k]]), np.int64(map_b[positions_b[k]])
        if (a | b) < 0:
            continue
        slot = _slot(slots, (a << 32) + b + offset)
        weight, distance = weights[distances[k]], distances[k] * (DISTANCE_UNIT / CONTACT_CUTOFF)
        for at in range(np.uint64(slots[slot, 1]), np.uint64(slots[slot, 2])):
            row[oriented[at], 0] += max(weight, values[at, 0]) * (1 - abs(distance - values[at, 1]))
            row[oriented[at], 1] += min(weight, values[at, 0])
