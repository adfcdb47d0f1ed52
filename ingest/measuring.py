"""The workers' side of the interface stage: from a stored entry to rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.burial import MIN_BURIED, Burial
from qsdb.interface.lattice import operator_names
from qsdb.interface.recurrence import group_signatures, signature
from qsdb.interface.survey import survey
from qsdb.store.rows import Row, interface_id, interface_row
from qsdb.structure.contacts import Interface
from qsdb.structure.model import Structure


class Member(NamedTuple):
    interface_id: str
    interface: Interface
    sequences: tuple[str, str]
    references: tuple[str, str]  # the sequences that stand for the chains' families


def measure_entries(entries: Sequence[tuple[Structure, list[Interface]]]) -> dict[str, list[Row]]:
    """Rows by table for entries and their assemblies' interfaces. `measured` has the features, and what names them."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for structure, known in entries:
        try:
            found = _measure(structure, known)
        except Exception as error:  # whatever is wrong with one entry, the others are built
            reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            found = {"skipped": [skipped_entry(structure.entry_id, reason)]}
        for table, more in found.items():
            rows[table] += more
    return rows


def skipped_entry(entry_id: str, reason: str, kind: str = "interfaces") -> Row:
    return {"source": entry_id, "reason": reason, "kind": kind, "entry_id": entry_id}


def group_families(families: Sequence[Sequence[Member]]) -> list[tuple[str, str]]:
    """The id of each interface between some pairs of families, and that of its group's first."""
    found = []
    for members in families:
        leaders = group_signatures([signature(each.interface, each.sequences, each.references) for each in members])
        found += [(each.interface_id, members[k].interface_id) for each, k in zip(members, leaders, strict=True)]
    return found


def _measure(structure: Structure, known: list[Interface]) -> dict[str, list[Row]]:
    found, entry_id, chains = survey(structure, known), structure.entry_id, structure.chains
    keys = [{"interface_id": interface_id(entry_id, k), "entry_id": entry_id} for k in range(len(found.interfaces))]
    names = operator_names(found.operators, found.crystal)
    return {
        "interface_contacts": [
            interface_row(entry_id, k, each, chains) for k, each in enumerate(found.interfaces) if k >= len(known)
        ],
        "chain_areas": [
            {
                "entry_id": entry_id,
                "chain_id": chains[index].chain_id,
                "chain_index": index,
                "areas": _tenths(profile.surface.residue_areas),
                "secondary": profile.secondary,
            }
            for index, profile in found.profiles.items()
        ],
        "interface_burial": [key | _burial_row(burial) for key, burial in zip(keys, found.burials, strict=True)],
        "measured": [
            key | {"symmetry_operator": None if ";" in name else name, "features": features}
            for key, name, features in zip(keys, names, found.features, strict=True)
        ],
        "skipped": [skipped_entry(entry_id, found.problem, "lattice")] if found.problem else [],
    }


def _burial_row(burial: Burial) -> dict[str, Any]:
    row = {"pair_bonds": burial.residue_bonds}
    for name, side, paired in zip("ab", (burial.first, burial.second), burial.residue_pairs.T, strict=True):
        positions, is_buried = side.surface.chain.positions.astype(np.uint16), side.buried > MIN_BURIED
        row[f"positions_{name}"], row[f"buried_{name}"] = positions[is_buried], _tenths(side.buried[is_buried])
        row[f"core_{name}"], row[f"pair_positions_{name}"] = positions[side.is_core], positions[paired]
    return row


def _tenths(areas: np.ndarray) -> np.ndarray:
    return np.rint(areas * 10).astype(np.uint16)
