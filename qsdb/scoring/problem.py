"""Chain mapping as graph matching: the copies of a smaller assembly, a, onto those of a larger one, b.

A mapping gives each copy of a its partner in b, or -1. Its score is gain / (weight − common), where gain and common
are the two sums of `overlap` over the edges that it lays on each other.

Each step of the search is one kernel over many problems, so a job compiles only the steps that it takes. In kernels,
`a` and `b` are the two graphs' rows of `Packed.copies`.
"""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import Packed, Row, row_type

PROBLEM = row_type(
    a=np.int64,  # in Packed.graphs
    b=np.int64,
    span_start=np.int64,
    pairing_start=np.int64,
    mapping_start=np.int64,
    weight=np.float64,  # of all contacts of both
    gain=np.float64,  # of the best mapping so far
    common=np.float64,
    is_piece=np.bool_,  # b counts only where it is mapped: `weight` leaves it out, and its edges come off `common`
    is_proven=np.bool_,  # no mapping is better
)

# The cells of one interface of a, with the interfaces of b from `start` to `stop`; it shares nothing with the others.
# Interface i has spans 2i, with those seen from the same side, and 2i + 1, with those seen from the other.
SPAN = row_type(start=np.uint32, stop=np.uint32, cell_start=np.uint64)
CELL = row_type(gain=np.float64, common=np.float64)


class Problems(NamedTuple):
    """P problems, with their arrays end to end."""

    rows: np.ndarray  # (P,) of PROBLEM
    spans: np.ndarray  # of SPAN
    cells: np.ndarray  # of CELL; the first is empty. There is room for every pair of interfaces, but few are written.
    pairings: np.ndarray  # by form of a and form of b: where the map of their residues starts, or -1
    mappings: np.ndarray  # the best so far
    graphs: np.ndarray  # as in Packed
    copies: np.ndarray
    links: np.ndarray


class Table(NamedTuple):
    """What the links of one problem's graphs share."""

    links: np.ndarray
    spans: np.ndarray  # its own
    cells: np.ndarray


def most_cells(packed: Packed, pairs: np.ndarray) -> np.ndarray:
    counts = packed.graphs["interface_stop"] - packed.graphs["interface_start"]
    return 2 * counts[pairs[:, 0]] * counts[pairs[:, 1]]


def blank_problems(packed: Packed, pairs: np.ndarray) -> Problems:
    """For (P, 2) graphs a and b, with nothing mapped, and cells and pairings to be filled."""
    rows = np.zeros(len(pairs), PROBLEM)
    spans, cells, pairings, mappings = _lay_out(packed.graphs, pairs, rows)
    arrays = np.empty(spans, SPAN), np.empty(cells + 1, CELL), np.empty(pairings, np.int64), np.full(mappings, -1)
    return Problems(rows, *arrays, packed.graphs, packed.copies, packed.links)


def copies_of(problem: Problems) -> tuple[np.ndarray, np.ndarray]:
    """The `a` and `b` of a single problem."""
    a, b = problem.graphs[problem.rows["a"][0]], problem.graphs[problem.rows["b"][0]]
    return problem.copies[a["copy_start"] : a["copy_stop"]], problem.copies[b["copy_start"] : b["copy_stop"]]


def may_pair(problem: Problems) -> np.ndarray:
    """For a single problem, whether each form of a may pair with each of b."""
    a = problem.graphs[problem.rows["a"][0]]
    return problem.pairings.reshape(a["form_stop"] - a["form_start"], -1) >= 0


def pairable_copies(problem: Problems) -> tuple[np.ndarray, np.ndarray]:
    """For each copy of either assembly of a single problem, whether it may pair with some copy of the other."""
    a, b = copies_of(problem)
    is_allowed = may_pair(problem)
    return is_allowed.sum(axis=1)[a["form"]] > 0, is_allowed.sum(axis=0)[b["form"]] > 0


@kernel
def _lay_out(graphs: np.ndarray, pairs: np.ndarray, rows: np.ndarray) -> tuple[int, int, int, int]:
    spans = cells = pairings = mappings = 0
    for k in range(len(rows)):
        row, a, b = rows[k], graphs[pairs[k, 0]], graphs[pairs[k, 1]]
        row.a, row.b = pairs[k, 0], pairs[k, 1]
        row.weight = a.weight + b.weight
        row.span_start, row.pairing_start, row.mapping_start = spans, pairings, mappings
        spans += 2 * (a.interface_stop - a.interface_start)
        cells += 2 * (a.interface_stop - a.interface_start) * (b.interface_stop - b.interface_start)
        pairings += (a.form_stop - a.form_start) * (b.form_stop - b.form_start)
        mappings += a.copy_stop - a.copy_start
    return spans, cells, pairings, mappings


@kernel
def parts(problems: Problems, number: int) -> tuple[np.ndarray, np.ndarray, Table, np.ndarray, np.ndarray]:
    """One problem's `a`, `b`, `table`, `pairing` and `mapping`."""
    row = problems.rows[number]
    a, b = problems.graphs[row.a], problems.graphs[row.b]
    forms_a, forms_b = a.form_stop - a.form_start, b.form_stop - b.form_start
    spans = problems.spans[row.span_start : row.span_start + 2 * (a.interface_stop - a.interface_start)]
    return (
        problems.copies[a.copy_start : a.copy_stop],
        problems.copies[b.copy_start : b.copy_stop],
        Table(problems.links, spans, problems.cells),
        problems.pairings[row.pairing_start : row.pairing_start + forms_a * forms_b].reshape(forms_a, forms_b),
        problems.mappings[row.mapping_start : row.mapping_start + a.copy_stop - a.copy_start],
    )


@kernel(forceinline=True)
def cell_of(table: Table, own: Row, other: Row, is_reversed: bool) -> Row:
    """What a link of a shares with one of b, if it lies on it from the same end, or else `is_reversed`."""
    span = table.spans[np.uint64(2 * own.interface + (own.side ^ other.side ^ is_reversed))]
    place = np.uint32(other.interface - span.start)
    return table.cells[(span.cell_start + place) * np.uint64(place < np.uint32(span.stop - span.start))]


@kernel(forceinline=True)
def add_offers(
    copy: Row,
    b: np.ndarray,
    table: Table,
    mapping: np.ndarray,
    gains: np.ndarray,
    commons: np.ndarray,
    partners: np.ndarray,
) -> int:
    """Add to `gains` and `commons` what a copy would share with its mapped neighbours at each partner.

    Both start at zero. The partners that gain something are listed in `partners`, and their count is returned.
    """
    links = table.links
    count = 0
    for i in range(copy.link_start, copy.link_stop):
        own = links[i]
        image = mapping[own.neighbour]
        if image < 0:
            continue
        for j in range(b[image].link_start, b[image].link_stop):
            other = links[j]
            cell = cell_of(table, own, other, True)
            if cell.gain > 0:
                if gains[other.neighbour] == 0:
                    partners[count] = other.neighbour
                    count += 1
                gains[other.neighbour] += cell.gain
                commons[other.neighbour] += cell.common
    return count


@kernel
def shared_at(copy: Row, partner: int, b: np.ndarray, table: Table, mapping: np.ndarray) -> tuple[float, float]:
    """The gain and common weight of a copy with its mapped neighbours, if it goes to `partner`."""
    links = table.links
    gain = common = 0.0
    if partner >= 0:
        for i in range(copy.link_start, copy.link_stop):
            own = links[i]
            image = mapping[own.neighbour]
            for j in range(b[partner].link_start, b[partner].link_stop):
                other = links[j]
                if other.neighbour == image:
                    cell = cell_of(table, own, other, False)
                    gain += cell.gain
                    common += cell.common
    return gain, common


@kernel
def taken_weight(copy: Row, links: np.ndarray, is_taken: np.ndarray) -> float:
    """The weight of a copy's edges to those that are taken."""
    weight = 0.0
    for i in range(copy.link_start, copy.link_stop):
        weight += links[i].weight * is_taken[links[i].neighbour]
    return weight


@kernel
def inverted(mapping: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` partners, the copy that has it, or -1."""
    owners = unmapped(size)
    for copy in range(len(mapping)):
        if mapping[copy] >= 0:
            owners[mapping[copy]] = copy
    return owners


@kernel
def unmapped(size: int) -> np.ndarray:
    mapping = np.empty(size, np.int64)
    for copy in range(size):
        mapping[copy] = -1
    return mapping
