"""What the evolution stage's workers do: alignments and interfaces in, rows out."""

import hashlib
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


def describe_files(files: list[Row]) -> list[Row]:
    """Rows of `alignment_files`."""
    rows = []
    for file in files:
        row = file | dict.fromkeys(("content_hash", "query", "sequences", "reason"))
        try:
            alignment = read_alignment(file["source"])
        except InputError as error:
            rows.append(row | {"reason": str(error)})
        else:
            content = alignment.rows.tobytes() + repr((alignment.breaks, alignment.headers)).encode()
            digest = hashlib.sha256(content).hexdigest()
            rows.append(row | {"content_hash": digest, "query": alignment.query, "sequences": alignment.depth})
    return rows


def describe_groups(groups: list[Group]) -> list[Row]:
    """Rows of `interface_evolution`."""
    rows = []
    for group in groups:
        evidence, surface = Evidence([read_alignment(source) for source in group.sources]), lru_cache(64)(chain_surface)
        for contact in group.contacts:
            try:
                signals = evidence.signals(bury(surface(contact.first), surface(contact.second), contact.operator))
            except InputError as error:
                signals = no_signals(str(error))
            rows.append(signals_row(group, contact, signals))
    return rows


def signals_row(group: Group, contact: Contact, signals: Signals) -> Row:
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
