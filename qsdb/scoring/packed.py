"""Many graphs as a few flat tables with named fields, which is how the kernels read them.

Fields that end in `_start` and `_stop` bound a run of rows in another table. Forms, copies and interfaces are numbered
within their graph. Indexes that the inner loops read are unsigned, which spares them a test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np

from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT

L_AMINO_ACIDS, D_AMINO_ACIDS, NUCLEOTIDES = range(3)  # alphabets

# The weight of a contact at each stored distance (Bertoni et al. 2017, equation 7).
_DISTANCES = np.arange(round(CONTACT_CUTOFF / DISTANCE_UNIT) + 1) * DISTANCE_UNIT
WEIGHTS = np.exp(-2 * (np.maximum(_DISTANCES - 5, 0) / 4.28) ** 2)

ZERO: Any = np.int64(0)  # a literal 0 would compile a second time any kernel that it is passed to
signed: Any = np.int64  # for a field that shares a variable with other integers, which would otherwise become a float
Row = Any  # one row of a table, whose fields a kernel reads as attributes


def row_type(**fields: type) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


GRAPH = row_type(
    form_start=np.int64,
    form_stop=np.int64,
    copy_start=np.int64,
    copy_stop=np.int64,
    edge_start=np.int64,
    edge_stop=np.int64,
    interface_start=np.int64,
    interface_stop=np.int64,
    weight=np.float64,  # of all its contacts
)
# One of a graph's distinct sequences.
FORM = row_type(sequence=np.int64, chain_type=np.int64, length=np.int64)
COPY = row_type(
    form=np.uint32,
    given=np.uint32,  # its index in its Graph
    residue_start=np.uint32,  # in `is_observed`; the copies of one deposited chain share it
    first_alike=np.uint32,  # the first copy with the same surroundings, however far it looks
    link_start=np.uint32,
    link_stop=np.uint32,
    weight=np.float64,  # of its edges
)
# An edge as one of its copies sees it. On side 0, that copy is the interface's first chain.
LINK = row_type(neighbour=np.uint32, interface=np.uint32, side=np.uint32, weight=np.float64)
INTERFACE = row_type(
    form_a=np.int64,
    form_b=np.int64,
    size=np.uint64,  # its contacts, which have three runs in `contacts`, from:
    positions_a=np.uint64,
    positions_b=np.uint64,
    distances=np.uint64,
    weight=np.float64,
)


class Packed(NamedTuple):
    graphs: np.ndarray  # of GRAPH
    forms: np.ndarray  # of FORM
    copies: np.ndarray  # of COPY; a graph's best-connected come first, so the search is blind to the file's order
    links: np.ndarray  # of LINK; a graph's are from twice its `edge_start`
    interfaces: np.ndarray  # of INTERFACE; those of a graph that are alike are together, and face the same way
    contacts: np.ndarray  # uint16
    is_observed: np.ndarray  # for each position of each deposited chain


class Sequences(NamedTuple):
    """The S distinct sequences of the packed graphs."""

    codes: np.ndarray  # encoded, end to end
    starts: np.ndarray  # (S + 1,): where each begins in `codes`
    alphabets: np.ndarray  # (S,) int8: only sequences of one alphabet may pair
