"""A worker's part of the evolution stage: alignments and interfaces in, rows out."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.evolution.evidence import Evidence, Signals, no_signals
from qsdb.evolution.formats import read_alignment
from qsdb.interface.burial import bury
from qsdb.interface.surface import chain_surface
from qsdb.structure.model import Chain

Row = dict[str, Any]


class Contact(NamedTuple):
    interface_id: str
    entry_id: str
    first: Chain
    second: Chain
    operator: np.ndarray


class Group(NamedTuple):
    """The interfaces that need the same alignments."""

    sources: list[str]
    alignments_hash: str
    contacts: list[Contact]


def describe_groups(groups: list[Group]) -> dict[str, list[Row]]:
    rows = []
    for group in groups:
        evidence = Evidence([read_alignment(source) for source in group.sources])
        surface = lru_cache(64)(chain_surface)
        for contact in group.contacts:
            try:
                signals = evidence.signals(bury(surface(contact.first), surface(contact.second), contact.operator))
            except InputError as error:
                signals = no_signals(str(error))
            rows.append(_row(group, contact, signals))
    return {"interface_evolution": rows}


def _row(group: Group, contact: Contact, signals: Signals) -> Row:
    curve = signals.fingerprint
    return {
        "interface_id": contact.interface_id,
        "entry_id": contact.entry_id,
        "alignments_hash": group.alignments_hash,
        "fingerprint_scores": _with_nulls(curve.score),
        "fingerprint_p_values": _with_nulls(curve.p_value),
        "fingerprint_sequences": curve.depths.tolist(),
        "fingerprint_reason": curve.reason,
        "covariation_reason": signals.covariation.reason,
        **signals.features,
    }


def _with_nulls(curve: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else value for value in curve.tolist()]
