"""The stage that merges each complex's QS clusters into states, and relates those."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from qsdb.ingest.excerpts import GRAPHS, of_entries
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.scores.stage import SCORE
from qsdb.ingest.stages.states.complexes import COMPLEXES
from qsdb.ingest.stages.states.rows import Complex, Member, Row, attested_first, complex_rows
from qsdb.ingest.stages.trees import LINK
from qsdb.ingest.stages.verdicts import VERDICTS
from qsdb.states import LARGE, MIN_CONFIDENCE

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from qsdb.scoring.graph import Graph
    from qsdb.states.shapes import Shape
    from qsdb.structure.model import Chain

_TABLES = ("complexes", "states", "assembly_states", "state_support", "protein_states", "state_relations")


# Large complexes are not checked for swapped domains, and so are spared the loading of their atoms.
_SMALL = (
    f"(select entry_id from chains where kind = 'protein' group by all having count(distinct sequence_id) < {LARGE})"
)
_EXCERPTS = GRAPHS | {
    "coordinates": f"from coordinates where entry_id in {_SMALL} union all by name "
    f"{GRAPHS['coordinates']} where entry_id not in {_SMALL}"
}


def _tasks(_: Job, due: pl.DataFrame) -> Iterator[Task[str]]:
    for item, text, cost, entry_ids in due.select("item", "inputs", "cost", "compared_entry_ids").iter_rows():
        yield Task([item], text, cost, keys=entry_ids)


def _load(connection: "DuckDBPyConnection", texts: list[str]) -> list[Complex]:
    from qsdb.store.loading import load_chains, load_graphs

    rows = list(map(json.loads, texts))
    groups = [_groups(row["members"]) for row in rows]
    compared = [[group[0] for group in own] for own in groups if len(own) > 1]
    graphs = load_graphs(connection, (each.assembly_id for own in compared for each in own if each.size > 1))
    swappable = {each.entry_id for own in compared if any(max(x.copies.values()) > 1 for x in own) for each in own}
    with_atoms = connection.sql("select distinct entry_id from coordinates where len(x_steps) > 0").fetchall()
    chains = load_chains(connection, swappable & {entry_id for (entry_id,) in with_atoms})
    complexes = []
    for row, own in zip(rows, groups, strict=True):
        shapes = [_shape(group[0], graphs, chains) for group in own] if len(own) > 1 else []
        names = {each["protein_id"]: each["name"] for each in row["partners"]}
        complexes.append(Complex(row["complex_id"], row["name"], names, own, shapes))
    return complexes


def _groups(rows: Sequence[Mapping[str, Any]]) -> list[list[Member]]:
    """The members of each QS cluster, its example first. Monomers that nobody deposited make up to two more."""
    groups = defaultdict(list)
    members = list(map(Member.from_row, rows))
    is_one_protein = all(len(member.copies) == 1 for member in members)
    for row, member in zip(rows, members, strict=True):
        groups[row["cluster_id"], row["qs_cluster"]].append(member)
        if row["holds_monomer"] and is_one_protein:
            groups["", row["is_confident"]].append(member.as_monomer())
    return attested_first(groups.values())


def _shape(example: Member, graphs: "Mapping[str, Graph]", chains: "Mapping[str, Sequence[Chain]]") -> "Shape":
    from qsdb.states.shapes import Fold, Shape

    folds = {
        index: Fold(protein, chain.sequence, chain.positions, chain.cb)
        for index, chain in enumerate(chains.get(example.entry_id, ()))
        if (protein := example.proteins.get(index)) and len(chain.cb)
    }
    graph = graphs[example.assembly_id] if example.size > 1 else None
    return Shape(example.cluster_id, Counter(example.copies), frozenset(example.partners), graph, folds)


def _find_states(complexes: list[Any]) -> Rows:
    tables: dict[str, list[Row]] = defaultdict(list)
    for each in complexes:
        for table, rows in complex_rows(each).items():
            tables[table] += rows
    return tables


STATES = Stage(
    name="states",
    label="Finding states",
    version=f"2, score {SCORE.version}",  # it scores pairs of its own
    needs=[LINK, VERDICTS, COMPLEXES],
    tables=[Table(name, "complex_id") for name in _TABLES],
    items=lambda job: job.query("states/items", min_confidence=MIN_CONFIDENCE),
    load=_tasks,
    excerpts=of_entries(_EXCERPTS, _load),
    work=_find_states,
    batch_cost=16_000,  # chains; many, since each load reads through all the coordinates
)
