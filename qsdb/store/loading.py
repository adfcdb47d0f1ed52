"""Stored entries as the plain data that files give. Each function runs a few queries, however many ids it gets."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.scoring.graph import Graph, Member
from qsdb.store.light import check_whole, is_light
from qsdb.store.rows import Row, chain_from, interface_from, monomer_from
from qsdb.structure.contacts import Interface
from qsdb.structure.model import Assembly, Chain, Crystal, Ligand, PlacedLigands, Structure
from qsdb.structure.symmetry import HELICAL


def fetch_rows(connection: DuckDBPyConnection, query: str, ids: Iterable[str]) -> list[Row]:
    """The rows of a query in which `$ids` is a list of text; lists come back as numpy arrays."""
    columns = connection.execute(query, {"ids": sorted(set(ids)) or [""]}).fetchnumpy()
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]


def load_chains(connection: DuckDBPyConnection, entry_ids: Iterable[str]) -> dict[str, tuple[Chain, ...]]:
    """Each entry's chains, in the order of `chain_index`, without their `modified` residues."""
    ids = set(entry_ids)
    atoms = {(row["entry_id"], row["chain_index"]): row for row in _of_entries(connection, "coordinates", ids)}
    chains = defaultdict(list)
    for row in fetch_rows(connection, sql.text("queries/load_chains"), ids):
        chains[row["entry_id"]].append(chain_from(row, atoms.get((row["entry_id"], row["chain_index"]))))
    return {entry_id: tuple(found) for entry_id, found in chains.items()}


def load_structures(
    connection: DuckDBPyConnection, entry_ids: Iterable[str], *, needs_atoms: bool = True
) -> dict[str, Structure]:
    """The entries that are stored, as `read_structure` gave them. A light copy has no ligands, and `cb` for atoms."""
    if needs_atoms:
        check_whole(connection)
    chains = load_chains(connection, entry_ids)
    ligands: dict[str, list[Ligand]] = {}
    placed = defaultdict(list)
    if connection.sql("select version from qsdb_format").fetchall()[0][0] > 1 and (
        needs_atoms or not is_light(connection)
    ):
        chains = _with_modified_residues(connection, chains)
        ligands = _load_ligands(connection, chains)
        for row in fetch_rows(connection, sql.text("queries/load_assembly_ligands"), chains):
            placed[row["assembly_id"]].append(PlacedLigands(row["operator"].reshape(3, 4), row["ligand_indexes"]))
    assemblies = defaultdict(list)
    for row in fetch_rows(connection, sql.text("queries/load_assemblies"), chains):
        fields = {key: row[key] for key in ("is_author", "is_software", "is_helical", "declared_size")}
        fields["ligands"] = tuple(placed[row["assembly_id"]])
        name = row["assembly_id"][len(row["entry_id"]) + 1 :]
        assembly = Assembly(name, row["chains"], row["operators"].reshape(-1, 3, 4), tuple(row["copy_ids"]), **fields)
        assemblies[row["entry_id"]].append(assembly)
    return {
        row["entry_id"]: Structure(
            entry_id=row["entry_id"],
            chains=chains[row["entry_id"]],
            assemblies=tuple(assemblies[row["entry_id"]]),
            ligands=tuple(ligands.get(row["entry_id"], ())),
            title=row["title"] or "",
            method=row["method"] or "",
            resolution=row["resolution"],
            release_date=row["release_date"] and row["release_date"].date(),
            revision_date=row["revision_date"] and row["revision_date"].date(),
            is_obsolete=bool(row.get("is_obsolete")),
            crystal=_crystal(row) if row["space_group"] else None,
        )
        for row in _of_entries(connection, "entries", chains)
    }


def load_interfaces(connection: DuckDBPyConnection, entry_ids: Iterable[str]) -> dict[str, list[Interface]]:
    """Each entry's interfaces of both series, in the order of `interface_index`; an empty list for any other entry."""
    interfaces = defaultdict(list)
    for row in sorted(_of_entries(connection, "interface_contacts", entry_ids), key=lambda row: row["interface_index"]):
        interfaces[row["entry_id"]].append(interface_from(row))
    return interfaces


def load_graphs(
    connection: DuckDBPyConnection, assembly_ids: Iterable[str], contacts: Iterable[Row] | None = None
) -> dict[str, Graph]:
    """The graphs of those assemblies that have a chain that counts. No coordinates are read.

    `contacts` are their rows of the query `load_interfaces`, if those are at hand.
    """
    assemblies = fetch_rows(connection, sql.text("queries/load_graphs"), assembly_ids)
    members: dict[str, dict[int, Member]] = defaultdict(dict)
    for row in fetch_rows(connection, sql.text("queries/load_members"), (row["entry_id"] for row in assemblies)):
        members[row["entry_id"]][row["chain_index"]] = Member(row["sequence"], row["positions"], row["radius"])
    interfaces: dict[str, dict[int, Interface]] = defaultdict(dict)
    if contacts is None:
        contacts = fetch_rows(
            connection, sql.text("queries/load_interfaces"), (row["assembly_id"] for row in assemblies)
        )
    for row in contacts:
        if row["is_of_proteins"]:
            interfaces[row["entry_id"]][row["interface_index"]] = interface_from(row)
    graphs = {}
    for row in assemblies:
        entry_id, edges = row["entry_id"], row["edges"].reshape(-1, 3)
        ends = np.searchsorted(row["copy_indexes"], edges[:, :2])
        graphs[row["assembly_id"]] = Graph(
            members={k: members[entry_id][k] for k in row["chains"].tolist()},
            interfaces={k: interfaces[entry_id][k] for k in edges[:, 2].tolist()},
            copies=row["chains"],
            types=row["types"],
            copy_ids=row["copy_ids"].tolist(),
            edges=np.column_stack([ends, edges[:, 2]]),
            has_screw=row["symmetry"] == HELICAL,
            is_helical=row["is_helical"],
        )
    return graphs


def _with_modified_residues(
    connection: DuckDBPyConnection, chains: dict[str, tuple[Chain, ...]]
) -> dict[str, tuple[Chain, ...]]:
    modified = defaultdict(list)
    for row in sorted(_of_entries(connection, "modified_residues", chains), key=lambda row: row["position"]):
        modified[row["entry_id"], row["chain_id"]].append(monomer_from(row))
    return {
        entry_id: tuple(replace(chain, modified=tuple(modified[entry_id, chain.chain_id])) for chain in own)
        for entry_id, own in chains.items()
    }


def _load_ligands(connection: DuckDBPyConnection, entry_ids: Iterable[str]) -> dict[str, list[Ligand]]:
    residues = defaultdict(list)
    for row in sorted(_of_entries(connection, "ligand_residues", entry_ids), key=lambda row: row["residue_index"]):
        residues[row["ligand_id"]].append(monomer_from(row))
    ligands = defaultdict(list)
    for row in sorted(_of_entries(connection, "ligands", entry_ids), key=lambda row: row["ligand_index"]):
        ligand = Ligand(row["auth_chain_id"], row["name"] or "", row["kind"], tuple(residues[row["ligand_id"]]))
        ligands[row["entry_id"]].append(ligand)
    return ligands


def _of_entries(connection: DuckDBPyConnection, table: str, entry_ids: Iterable[str]) -> list[Row]:
    return fetch_rows(connection, f"from {table} where entry_id in (select unnest($ids))", entry_ids)


def _crystal(row: Row) -> Crystal:
    matrices = row["fractionalizer"].reshape(3, 4), row["ncs_operators"].reshape(-1, 3, 4)
    return Crystal(tuple(row["cell"].tolist()), row["space_group"], *matrices)
