"""A worker's part of the recurrence stage."""

from collections.abc import Sequence
from typing import NamedTuple

from qsdb.interface.recurrence import group_signatures, signature
from qsdb.structure.contacts import Interface


class Occurrence(NamedTuple):
    interface_id: str
    interface: Interface
    sequences: tuple[str, str]
    references: tuple[str, str]  # the sequences that stand for the chains' families


def group_occurrences(family_pairs: Sequence[Sequence[Occurrence]]) -> dict[str, list[dict[str, str]]]:
    """The id of each interface between some pairs of families, and that of its group's first."""
    rows = []
    for found in family_pairs:
        leaders = group_signatures([signature(each.interface, each.sequences, each.references) for each in found])
        for each, leader in zip(found, leaders, strict=True):
            rows.append({"interface_id": each.interface_id, "group_id": found[leader].interface_id})
    return {"groups": rows}
