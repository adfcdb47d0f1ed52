"""Many graphs as a few flat tables with named fields, which is how the kernels read them.

Fields that end in `_start` and `_stop` bound a run of rows in another table. Forms, copies and interfaces are numbered
within their graph. An oriented interface is 2i for interface i seen from its first chain, and 2i + 1 from its second.
"""

from typing import NamedTuple

import numpy as np

L_AMINO_ACIDS, D_AMINO_ACIDS, NUCLEOTIDES = range(3)  # alphabets


def _row(**fields: type) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


GRAPH = _row(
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
FORM = _row(sequence=np.int64, chain_type=np.int64, length=np.int64)
COPY = _row(
    form=np.int64,
    residue_start=np.int64,  # in `is_observed`; the copies of one deposited chain share it
    given=np.int64,  # its index in its Graph
    first_alike=np.int64,  # the first copy with the same surroundings, however far it looks
    link_start=np.int64,
    link_stop=np.int64,
)
EDGE = _row(copy_a=np.int32, copy_b=np.int32, interface=np.int32)
# An edge as one of its copies sees it.
LINK = _row(neighbour=np.int32, oriented=np.int32, weight=np.float64)
INTERFACE = _row(
    contact_start=np.int64,
    contact_stop=np.int64,
    form_a=np.int64,
    form_b=np.int64,
    weight=np.float64,
    is_twofold=np.bool_,  # it looks about the same from both sides
)
CONTACT = _row(position_a=np.uint16, position_b=np.uint16, distance=np.uint16)


class Packed(NamedTuple):
    graphs: np.ndarray  # of GRAPH
    forms: np.ndarray  # of FORM
    copies: np.ndarray  # of COPY; a graph's best-connected come first, so the search is blind to the file's order
    edges: np.ndarray  # of EDGE
    links: np.ndarray  # of LINK
    interfaces: np.ndarray  # of INTERFACE
    contacts: np.ndarray  # of CONTACT
    is_observed: np.ndarray  # for each position of each deposited chain
    weights: np.ndarray  # of a contact, by its stored distance


class Sequences(NamedTuple):
    """The S distinct sequences of the packed graphs."""

    codes: np.ndarray  # encoded, end to end
    starts: np.ndarray  # (S + 1,): where each begins in `codes`
    alphabets: np.ndarray  # (S,) int8: only sequences of one alphabet may pair
