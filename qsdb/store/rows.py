"""Chains, residues and interfaces as the rows that store them, and back."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qsdb.interface.crystal_graph import MEASURES, CrystalGraph
from qsdb.structure.amino_acids import beta_carbons
from qsdb.structure.contacts import Interface
from qsdb.structure.mixed_contacts import PROTEIN_PAIR, pair_kind
from qsdb.structure.model import Chain, Monomer
from qsdb.structure.nucleotides import sugar_carbons
from qsdb.structure.residues import ELEMENTS

Row = Mapping[str, Any]


def sequence_id(sequence: str) -> str:
    return "s" + hashlib.sha256(sequence.encode()).hexdigest()[:15]


def interface_id(entry_id: str, index: int, *, is_mixed: bool = False) -> str:
    return f"{entry_id}-{'j' if is_mixed else 'i'}{index + 1}"


def interface_ids(entry_id: str, protein_count: int, mixed_count: int) -> list[str]:
    """Those between proteins, and then the mixed ones."""
    ids = [interface_id(entry_id, index) for index in range(protein_count)]
    return ids + [interface_id(entry_id, index, is_mixed=True) for index in range(mixed_count)]


def ligand_id(entry_id: str, index: int) -> str:
    return f"{entry_id}-l{index + 1}"


def coordinates_row(entry_id: str, index: int, chain: Chain) -> Row:
    """Steps between neighbouring atoms are small, so DuckDB packs them into fewer bits than coordinates."""
    grid = np.rint(chain.xyz.T * 1000).astype(np.int32, order="C")
    steps = np.zeros_like(grid)
    np.subtract(grid[:, 1:], grid[:, :-1], out=steps[:, 1:])
    return {
        "entry_id": entry_id,
        "chain_index": index,
        "positions": chain.positions.astype(np.uint16),
        "auth_offsets": chain.auth_numbers - chain.positions,
        "insertion_codes": chain.insertion_codes,
        "atom_counts": (chain.atom_starts[1:] - chain.atom_starts[:-1]).astype(np.uint8),
        "atom_names": chain.atom_names,
        "origin": grid[:, 0].copy(),
        "x_steps": steps[0],
        "y_steps": steps[1],
        "z_steps": steps[2],
        "b_factors": np.rint(chain.b_factors * 100).astype(np.int32),
    }


def chain_from(row: Row, coordinates: Row | None) -> Chain:
    """From a row of `chains` with its `sequence`, and its row of `coordinates` if it has one."""

    def column(name: str, kind: type) -> np.ndarray:
        return np.array(coordinates[name] if coordinates else (), kind)

    steps = np.column_stack([column(f"{axis}_steps", np.int32) for axis in "xyz"])
    xyz = (steps.cumsum(axis=0) + (coordinates["origin"] if coordinates else 0)) / 1000
    sequence, positions, names = row["sequence"] or "", column("positions", np.int32), column("atom_names", np.uint8)
    starts = np.concatenate([[0], column("atom_counts", np.int32).cumsum()]).astype(np.int32)
    nucleotides = row.get("nucleotides") or ""  # format 1 has none
    return Chain(
        chain_id=row["chain_id"],
        auth_chain_id=row["auth_chain_id"],
        kind=row["kind"],
        sequence=sequence,
        description=row["description"] or "",
        positions=positions,
        auth_numbers=column("auth_offsets", np.int32) + positions,
        insertion_codes=column("insertion_codes", np.uint8),
        atom_starts=starts,
        atom_names=names,
        xyz=xyz,
        b_factors=(column("b_factors", np.int32) / 100).astype(np.float32),
        cb=sugar_carbons(starts, names, xyz) if nucleotides else beta_carbons(sequence, positions, starts, names, xyz),
        nucleotides=nucleotides,
        is_dna=bool(row.get("is_dna")),
    )


def monomer_row(monomer: Monomer) -> dict[str, Any]:
    """The columns that `modified_residues` and `ligand_residues` share."""
    return {
        "component_id": monomer.name,
        "auth_number": monomer.auth_number,
        "insertion_code": chr(monomer.insertion_code).strip(),
        "atom_names": " ".join(monomer.atom_names),
        "elements": " ".join(map(ELEMENTS.__getitem__, monomer.elements.tolist())),
        "xyz": np.rint(monomer.xyz.ravel() * 1000).astype(np.int32),
        "b_factors": np.rint(monomer.b_factors * 100).astype(np.int32),
    }


def monomer_from(row: Row) -> Monomer:
    return Monomer(
        name=row["component_id"],
        position=row.get("position", 0) - 1,
        auth_number=row["auth_number"],
        insertion_code=ord(row["insertion_code"] or " "),
        atom_names=row["atom_names"].split(" "),
        elements=np.array([ELEMENTS.index(symbol) for symbol in row["elements"].split(" ")], np.uint8),
        xyz=row["xyz"].reshape(-1, 3) / 1000,
        b_factors=(row["b_factors"] / 100).astype(np.float32),
    )


def interface_row(entry_id: str, index: int, interface: Interface, chains: Sequence[Chain]) -> Row:
    kind = pair_kind(chains[interface.chain_a], chains[interface.chain_b])
    return {
        "interface_id": interface_id(entry_id, index, is_mixed=kind != PROTEIN_PAIR),
        "entry_id": entry_id,
        "interface_index": index,
        "chain_a": chains[interface.chain_a].chain_id,
        "chain_b": chains[interface.chain_b].chain_id,
        "chain_index_a": interface.chain_a,
        "chain_index_b": interface.chain_b,
        "operator": interface.operator.ravel(),
        "contact_count": len(interface.distances),
        "positions_a": interface.positions_a,
        "positions_b": interface.positions_b,
        "distances": interface.distances,
        "pair_kind": kind,
    }


def interface_from(row: Row) -> Interface:
    contacts = row["positions_a"], row["positions_b"], row["distances"]
    return Interface(row["chain_index_a"], row["chain_index_b"], row["operator"].reshape(3, 4), *contacts)


def graph_row(entry_id: str, graph: CrystalGraph) -> Row:
    arrays = ("chains", "proteins", "lengths", "edges", "symmetries", "classes", "measures")
    row = {name: getattr(graph, name).ravel() for name in arrays}
    return {"entry_id": entry_id, "space_group": graph.space_group, **row}


def graph_from(row: Row) -> CrystalGraph:
    return CrystalGraph(
        **{name: row[name] for name in ("space_group", "chains", "proteins", "lengths", "classes")},
        edges=row["edges"].reshape(-1, 3),
        symmetries=row["symmetries"].reshape(-1, 3, 4),
        measures=row["measures"].reshape(-1, len(MEASURES)),
    )
