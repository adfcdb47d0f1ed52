"""The workers' side of the interface stage: from a stored entry to rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.interface.bridges import Bridge, LigandSites
from qsdb.interface.burial import MIN_BURIED, Burial
from qsdb.interface.classifier import feature_frame
from qsdb.interface.features import FEATURES
from qsdb.interface.links import crystal_graph
from qsdb.interface.mixed_features import MIXED_FEATURES
from qsdb.interface.survey import survey
from qsdb.interface.whole import WholeSurvey, survey_whole
from qsdb.store.rows import Row, graph_row, interface_ids, interface_row, ligand_id
from qsdb.structure.contacts import Interface
from qsdb.structure.mixed_contacts import is_mixed
from qsdb.structure.model import Structure
from qsdb.structure.secondary import secondary_structure

Entry = tuple[Structure, list[Interface]]  # with the interfaces of its assemblies


def measure_entries(entries: Sequence[Entry]) -> dict[str, Any]:
    """Rows by table."""
    rows: dict[str, list[Row]] = defaultdict(list)
    keys: list[Row] = []
    features = [np.empty((0, len(FEATURES)), np.float32)]
    mixed_keys: list[Row] = []
    mixed = [np.empty((0, len(MIXED_FEATURES)), np.float32)]
    for structure, stored in entries:
        known = [each for each in stored if not is_mixed(each, structure.chains)]
        known_mixed = [each for each in stored if is_mixed(each, structure.chains)]
        try:
            found = survey_whole(structure, survey(structure, known), known_mixed)
        except InputError as error:
            rows["skipped"].append(_skipped(structure.entry_id, str(error), "interfaces"))
            continue
        own = _keys(structure.entry_id, found)
        keys += own[: len(found.proteins.interfaces)]
        features.append(found.proteins.features)
        places, matrix = found.mixed_features
        mixed_keys += (own[k] for k in places)
        mixed.append(matrix)
        for interfaces, count in ((found.proteins.interfaces, len(known)), (found.mixed.interfaces, len(known_mixed))):
            rows["interface_contacts"] += (
                interface_row(structure.entry_id, k, interfaces[k], structure.chains)
                for k in range(count, len(interfaces))
            )
        for table, more in _rows(structure, found, own).items():
            rows[table] += more
    return {
        **rows,
        "interface_features": _feature_rows(keys, features, FEATURES),
        "mixed_features": _feature_rows(mixed_keys, mixed, MIXED_FEATURES),
    }


def _feature_rows(keys: list[Row], matrices: list[np.ndarray], names: Sequence[str]) -> pl.DataFrame:
    frame = pl.DataFrame(keys, dict.fromkeys(("interface_id", "entry_id"), pl.String))
    return frame.hstack(feature_frame(np.concatenate(matrices), names))


def _skipped(entry_id: str, reason: str, kind: str) -> Row:
    return {"source": entry_id, "reason": reason, "kind": kind, "entry_id": entry_id}


def _keys(entry_id: str, found: WholeSurvey) -> list[dict[str, Any]]:
    ids = interface_ids(entry_id, len(found.proteins.interfaces), len(found.mixed.interfaces))
    return [{"interface_id": each, "entry_id": entry_id} for each in ids]


def _rows(structure: Structure, found: WholeSurvey, keys: list[dict[str, Any]]) -> dict[str, list[Row]]:
    entry_id = structure.entry_id
    sites = LigandSites(structure, found.crystal, structure.assemblies)
    problems = {"lattice": found.proteins.problem, "interfaces": found.mixed.problem}
    bridges = [sites.bridges(interface) for interface in found.interfaces]
    is_judged = found.proteins.crystal and found.proteins.profiles and not any(found.proteins.unjudged)
    return {
        "build.lattices": [graph_row(entry_id, crystal_graph(found, sites, bridges))] if is_judged else [],
        "chain_areas": [
            {
                "entry_id": entry_id,
                "chain_id": surface.chain.chain_id,
                "chain_index": index,
                "areas": _tenths(surface.residue_areas),
                "secondary": _secondary(found, index),
            }
            for index, surface in sorted(found.surfaces.items())
        ],
        "interface_burial": [
            key | {"interface_area": area} | _burial_row(burial)
            for key, area, burial in zip(keys, found.areas.tolist(), found.burials, strict=True)
            if burial
        ],
        "interface_ligands": [
            key | _bridge_row(structure, bridge) for key, own in zip(keys, bridges, strict=True) for bridge in own
        ],
        "build.measured": [
            key | {"symmetry_operator": None if ";" in name else name, "unjudged_reason": reason}
            for key, name, reason in zip(keys, found.operator_names, found.unjudged, strict=True)
        ],
        "skipped": [_skipped(entry_id, problem, kind) for kind, problem in problems.items() if problem],
    }


def _secondary(found: WholeSurvey, index: int) -> np.ndarray:
    chain = found.chains[index]
    if chain.nucleotides:
        return np.zeros(len(chain.positions), np.uint8)
    return found.proteins.profiles[index].secondary if chain.kind == "protein" else secondary_structure(chain)


def _bridge_row(structure: Structure, bridge: Bridge) -> dict[str, Any]:
    return {
        "ligand_id": ligand_id(structure.entry_id, bridge.ligand),
        "component_id": structure.ligands[bridge.ligand].residues[0].name,
        "operator": bridge.operator.ravel().round(6) + 0.0,
        "atom_count_a": bridge.first.atoms,
        "atom_count_b": bridge.second.atoms,
        "distance_a": round(bridge.first.distance, 2),
        "distance_b": round(bridge.second.distance, 2),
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
