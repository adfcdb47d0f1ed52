"""The contacts that interfaces share. Both sums of the QS-score split by pair of interfaces:

gain = Σ max(wA, wB) · (1 − |dA − dB| / 12)        common = Σ min(wA, wB)

qs_global = gain / (WA + WB − common)
"""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import Packed
from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT

_HASH = np.uint64(0x9E3779B97F4A7C15)
_MIN_SLOTS = 2048
_TO_SPAN = DISTANCE_UNIT / CONTACT_CUTOFF


class ContactIndex(NamedTuple):
    """One graph's contacts, each seen from both sides (N in all), in a hash table of H slots on their two residues."""

    form_starts: np.ndarray  # a residue's number is form_starts[form] + position
    keys: np.ndarray  # (H,): one residue's number << 32 | the other's, or -1
    bounds: np.ndarray  # (H + 1,) uint32: slot h holds the contacts from bounds[h] to bounds[h + 1]
    oriented: np.ndarray  # (N,) uint32: the oriented interface
    weights: np.ndarray  # (N,)
    spans: np.ndarray  # (N,): the distance over the cutoff


@kernel(inline="always")
def _slot(keys: np.ndarray, key: int) -> np.uint64:
    """Where `key` is, or the empty slot where it would go."""
    mask = np.uint64(len(keys) - 1)
    slot = (np.uint64(key) * _HASH >> np.uint64(32)) & mask
    while keys[slot] != key and keys[slot] != -1:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def index_contacts(packed: Packed, number: int) -> ContactIndex:
    """The index of graph `number`."""
    graph = packed.graphs[number]
    interfaces = packed.interfaces[graph.interface_start : graph.interface_stop]
    form_starts = np.zeros(graph.form_stop - graph.form_start, np.int64)
    for form in range(1, len(form_starts)):
        form_starts[form] = form_starts[form - 1] + packed.forms[graph.form_start + form - 1].length
    total = 2 * (interfaces[-1].contact_stop - interfaces[0].contact_start) if len(interfaces) else 0
    # The table grows as it fills: separately deposited copies repeat the same few keys.
    keys = np.full(_MIN_SLOTS, -1)
    own_keys = np.empty(total, np.int64)
    seen = distinct = 0
    for interface in interfaces:
        keys = _with_room(keys, distinct + 2 * (interface.contact_stop - interface.contact_start))
        for contact in packed.contacts[interface.contact_start : interface.contact_stop]:
            a = form_starts[interface.form_a] + contact.position_a
            b = form_starts[interface.form_b] + contact.position_b
            for key in (a << 32 | b, b << 32 | a):
                slot = _slot(keys, key)
                distinct += keys[slot] < 0
                keys[slot] = own_keys[seen] = key
                seen += 1
    # A counting sort by slot. It fills each slot from its end, which leaves `bounds` at the starts.
    bounds = np.zeros(len(keys) + 1, np.uint32)
    slots = np.empty(total, np.uint32)
    for k in range(total):
        slots[k] = _slot(keys, own_keys[k])
        bounds[slots[k]] += 1
    for k in range(len(keys)):
        bounds[k + 1] += bounds[k]
    oriented = np.empty(total, np.uint32)
    weights = np.empty(total)
    spans = np.empty(total)
    seen = 0
    for i, interface in enumerate(interfaces):
        for contact in packed.contacts[interface.contact_start : interface.contact_stop]:
            for side in range(2):
                bounds[slots[seen]] -= 1
                at = bounds[slots[seen]]
                oriented[at] = 2 * i + side
                weights[at] = packed.weights[contact.distance]
                spans[at] = contact.distance * _TO_SPAN
                seen += 1
    return ContactIndex(form_starts, keys, bounds, oriented, weights, spans)


@kernel
def _with_room(keys: np.ndarray, count: int) -> np.ndarray:
    """`keys`, in a table that `count` keys would fill at most by half."""
    size = len(keys)
    while size < 2 * count:
        size *= 2
    if size == len(keys):
        return keys
    larger = np.full(size, -1)
    for key in keys:
        if key >= 0:
            larger[_slot(larger, key)] = key
    return larger


@kernel
def overlap_table(
    interfaces: np.ndarray,
    contacts: np.ndarray,
    weights: np.ndarray,
    index: ContactIndex,
    width: int,
    pairing: np.ndarray,
    maps: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Gain and common, at width · i + o, of each interface i and each of the index's `width` oriented interfaces o.

    `pairing[form, indexed form]` is where the map of their residues starts in `maps`, or -1.
    """
    gains = np.zeros(width * len(interfaces))
    commons = np.zeros(width * len(interfaces))
    for i, interface in enumerate(interfaces):
        row = np.uint64(width * i)
        for x in range(pairing.shape[1]):
            map_a = pairing[interface.form_a, x]
            if map_a < 0:
                continue
            for y in range(pairing.shape[1]):
                map_b = pairing[interface.form_b, y]
                if map_b < 0:
                    continue
                offset = (index.form_starts[x] << 32) + index.form_starts[y]
                for k in range(np.uint64(interface.contact_start), np.uint64(interface.contact_stop)):
                    contact = contacts[k]
                    a = np.int64(maps[np.uint64(map_a) + contact.position_a])
                    b = np.int64(maps[np.uint64(map_b) + contact.position_b])
                    if (a | b) < 0:
                        continue
                    slot = _slot(index.keys, (a << 32) + b + offset)
                    weight = weights[contact.distance]
                    span = contact.distance * _TO_SPAN
                    for at in range(np.uint64(index.bounds[slot]), np.uint64(index.bounds[slot + np.uint64(1)])):
                        cell = row + index.oriented[at]
                        gains[cell] += max(weight, index.weights[at]) * (1 - abs(span - index.spans[at]))
                        commons[cell] += min(weight, index.weights[at])
    return gains, commons
