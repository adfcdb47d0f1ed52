"""The graphs of stored assemblies with their peptides and nucleic acids, as templates are matched."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.scoring.graph import Graph, Member
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows, load_graphs
from qsdb.store.rows import Row, interface_from


def load_template_graphs(database: Database, assemblies: pl.DataFrame) -> dict[str, Graph]:
    """From rows of candidates. The other polymers follow the proteins, each chain a type of its own."""
    if assemblies.is_empty():
        return {}
    rows = fetch_rows(database.connection, sql.text("queries/load_interfaces"), assemblies["assembly_id"])
    graphs = load_graphs(database.connection, assemblies["assembly_id"], rows)
    if ids := assemblies.filter("has_other_polymers")["assembly_id"].to_list():
        copies, edges = (_by_assembly(database, name, ids) for name in ("other_copies", "other_edges"))
        contacts = {row["interface_id"]: row for row in rows}
        graphs |= {key: _extended(graphs[key], copies[key], edges[key], contacts) for key in ids}
    return graphs


def _by_assembly(database: Database, name: str, ids: Sequence[str]) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in fetch_rows(database.connection, sql.text(f"queries/templates/{name}"), ids):
        rows[row["assembly_id"]].append(row)
    return rows


def _extended(graph: Graph, copies: Sequence[Row], others: Sequence[Row], contacts: Mapping[str, Row]) -> Graph:
    members = {
        row["chain_index"]: Member(row["sequence"], row["positions"], is_nucleic=row["kind"] == "nucleic_acid")
        for row in copies
    }
    chains = np.array([row["chain_index"] for row in copies], graph.copies.dtype)
    copy_ids = [*graph.copy_ids, *(row["copy_id"] for row in copies)]
    place = {copy_id: index for index, copy_id in enumerate(copy_ids)}
    interfaces, edges = dict(graph.interfaces), graph.edges.tolist()
    first = max(interfaces, default=-1) + 1
    for edge in others:
        if edge["copy_a"] in place and edge["copy_b"] in place:  # and so neither is a trace
            row = contacts[edge["interface_id"]]
            if (index := first + row["interface_index"]) not in interfaces:
                interfaces[index] = interface_from(row)
            edges.append((place[edge["copy_a"]], place[edge["copy_b"]], index))
    return replace(
        graph,
        members={**graph.members, **members},
        interfaces=interfaces,
        copies=np.append(graph.copies, chains),
        types=np.append(graph.types, graph.types.max() + 1 + chains),
        copy_ids=copy_ids,
        edges=np.array(edges, np.int64).reshape(-1, 3),
    )
