"""The workers' side of the interface stage: from a stored entry to rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.interface.burial import MIN_BURIED, Burial
from qsdb.interface.classifier import feature_frame
from qsdb.interface.features import FEATURES
from qsdb.interface.lattice import operator_names
from qsdb.interface.survey import Survey, survey
from qsdb.store.rows import Row, interface_id, interface_row
from qsdb.structure.contacts import Interface
from qsdb.structure.model import Structure

Entry = tuple[Structure, list[Interface]]  # with the interfaces of its assemblies


def measure_entries(entries: Sequence[Entry]) -> dict[str, Any]:
    """Rows by table."""
    rows: dict[str, list[Row]] = defaultdict(list)
    features = [np.empty((0, len(FEATURES)), np.float32)]
    for structure, known in entries:
        try:
            found = survey(structure, known)
        except InputError as error:
            rows["skipped"].append(_skipped(structure.entry_id, str(error), "interfaces"))
            continue
        features.append(found.features)
        for table, more in _rows(structure, found, len(known)).items():
            rows[table] += more
    keys = pl.DataFrame(rows["build.measured"], dict.fromkeys(("interface_id", "entry_id"), pl.String))
    return {**rows, "interface_features": keys.hstack(feature_frame(np.concatenate(features)))}


def _skipped(entry_id: str, reason: str, kind: str) -> Row:
    return {"source": entry_id, "reason": reason, "kind": kind, "entry_id": entry_id}


def _rows(structure: Structure, found: Survey, known: int) -> dict[str, list[Row]]:
    entry_id, chains = structure.entry_id, structure.chains
    keys = [{"interface_id": interface_id(entry_id, k), "entry_id": entry_id} for k in range(len(found.interfaces))]
    names = operator_names(found.operators, found.crystal)
    return {
        "interface_contacts": [
            interface_row(entry_id, k, each, chains) for k, each in enumerate(found.interfaces) if k >= known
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
        "build.measured": [
            key | {"symmetry_operator": None if ";" in name else name, "unjudged_reason": reason}
            for key, name, reason in zip(keys, names, found.unjudged, strict=True)
        ],
        "skipped": [_skipped(entry_id, found.problem, "lattice")] if found.problem else [],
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
