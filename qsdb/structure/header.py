"""What a file says about its entry: title, method, dates, molecules and crystal."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.structure.model import IDENTITY, Crystal
from qsdb.structure.operators import are_rigid, compose, expand, invert
from qsdb.structure.recipes import Recipe, as_matrix

_MONTHS = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"
_REVISION = re.compile(rb"\nREVDAT.{4}   (\d\d)-([A-Z]{3})-(\d\d)")
_COMPOUND = re.compile(rb"\nCOMPND.{4}(.{0,70})")
_HETNAM = re.compile(rb"\nHETNAM.{5}(.{3}) (.{0,55})")
_SEQUENCE_BYTES = 2**18  # more than the SEQRES records of the 62 chains that the format allows
_MOLECULE = re.compile(r"MOLECULE: ([^;]*);.*?CHAIN: ([^;]*)")


def describe(structure: gemmi.Structure, revisions: list[date]) -> dict[str, Any]:
    """The descriptive fields of a Structure."""
    info = dict(structure.info)
    return {
        "title": " ".join(info.get("_struct.title", "").split()),
        "method": info.get("_exptl.method", "").upper(),
        "resolution": round(structure.resolution, 2) if 0 < structure.resolution < 1000 else None,
        "release_date": min(revisions, default=None),
        "revision_date": max(revisions, default=None),
    }


def mmcif_revisions(block: gemmi.cif.Block) -> list[date]:
    values = block.find_values("_pdbx_audit_revision_history.revision_date") or block.find_values(
        "_database_PDB_rev.date"
    )
    dates = []
    for value in values:
        with suppress(ValueError):
            dates.append(date.fromisoformat(gemmi.cif.as_string(value)))
    return dates


def pdb_revisions(header: bytes) -> list[date]:
    dates = []
    for day, month, year in _REVISION.findall(header):
        with suppress(ValueError):
            century = 1900 if int(year) > 70 else 2000
            dates.append(date(century + int(year), _MONTHS.index(month.decode()) // 3 + 1, int(day)))
    return dates


def mmcif_descriptions(block: gemmi.cif.Block) -> dict[str, str]:
    """Molecule names by entity id."""
    return {row.str(0): " ".join(row.str(1).split()) for row in block.find("_entity.", ["id", "pdbx_description"])}


def pdb_descriptions(header: bytes) -> dict[str, str]:
    """Molecule names by chain id."""
    text = " ".join(b" ".join(_COMPOUND.findall(header)).decode(errors="replace").split())
    return {chain.strip(): name for name, chains in _MOLECULE.findall(text) for chain in chains.split(",")}


def mmcif_component_names(block: gemmi.cif.Block) -> dict[str, str]:
    """The chemical names of ligands, by component id."""
    tables = block.find("_pdbx_entity_nonpoly.", ["comp_id", "name"]), block.find("_chem_comp.", ["id", "name"])
    return {row.str(0): " ".join(row.str(1).split()) for row in tables[0] or tables[1]}


def pdb_component_names(data: bytes, start: int) -> dict[str, str]:
    """The same, from the HETNAM records after `start`. A name that runs on after a hyphen has no space there."""
    names: dict[str, str] = {}
    first = data.find(b"\nHETNAM", start, start + _SEQUENCE_BYTES)
    for component, text in _HETNAM.findall(data, first, data.find(b"\nFORMUL", first)) if first >= 0 else ():
        key = component.strip().decode(errors="replace")
        known = names.get(key, "")
        names[key] = known + ("" if known[-1:] in "-" else " ") + " ".join(text.decode(errors="replace").split())
    return names


def is_crystal_method(method: str) -> bool:
    return "DIFFRACTION" in method.replace("FIBER DIFFRACTION", "") or "CRYSTALLOGRAPHY" in method


def read_crystal(structure: gemmi.Structure, method: str, crystal_unit: Recipe | None) -> Crystal | None:
    """The lattice, unless the cell is a dummy, a microscope's map or a simulation's box."""
    cell, group = structure.cell, structure.find_spacegroup()
    if group is None or not cell.is_crystal() or not (min(cell.parameters) > 2 and cell.volume > 100):
        return None
    if method and not is_crystal_method(method):
        return None
    ncs = [as_matrix(operator.tr) for operator in structure.ncs if not operator.given]
    ncs = [matrix for matrix in ncs if np.abs(matrix - IDENTITY).max() > 1e-4]
    # Another frame turns the cell and keeps its edges. A matrix that does not is mistyped.
    fractionalizer, standard = as_matrix(cell.frac), as_matrix(gemmi.UnitCell(*cell.parameters).frac)
    if not np.abs(np.linalg.norm(fractionalizer[:, :3], axis=1) / np.linalg.norm(standard, axis=1) - 1).max() < 0.02:
        fractionalizer = standard
    if (placed := _placements(crystal_unit)) is not None:
        is_moved = np.abs(placed[0] - IDENTITY).max() > 1e-4
        if is_moved:
            fractionalizer = compose(standard, placed[0])
        if len(placed) > 1 and (is_moved or not ncs):
            ncs = list(compose(invert(placed[0]), placed[1:]))
    return Crystal(tuple(cell.parameters), group.xhm(), fractionalizer, np.array(ncs).reshape(-1, 3, 4))


def _placements(crystal_unit: Recipe | None) -> np.ndarray | None:
    """(N, 3, 4): the operators that make the asymmetric unit, in the crystal's frame, from all the deposited chains."""
    if crystal_unit is None or len({frozenset(ids) for ids, _ in crystal_unit.steps}) != 1:
        return None
    try:
        placed = np.concatenate([expand(expression, crystal_unit.operators)[1] for _, expression in crystal_unit.steps])
    except InputError:
        return None
    return placed if are_rigid(placed) else None
