"""The stage that merges each complex's QS clusters into states, and relates those."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.scores.stage import SCORE
from qsdb.ingest.stages.states.complexes import COMPLEXES
from qsdb.ingest.stages.states.rows import Complex, Member, Row, attested_first, complex_rows
from qsdb.ingest.stages.trees import LINK
from qsdb.ingest.stages.verdicts import VERDICTS
from qsdb.states import LARGE, MIN_CONFIDENCE

if TYPE_CHECKING:
    from qsdb.scoring.graph import Graph
    from qsdb.states.shapes import Shape
    from qsdb.structure.model import Chain

_TABLES = ("complexes", "states", "assembly_states", "state_support", "protein_states", "state_relations")


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task[Complex]]:
    from qsdb.store.loading import load_chains, load_graphs

    rows = due.to_dicts()
    groups = [_groups(row["members"]) for row in rows]
    compared = [[group[0] for group in own] for own in groups if len(own) > 1]
    graphs = load_graphs(job.connection, (each.assembly_id for own in compared for each in own if each.size > 1))
    chains = load_chains(job.connection, (each.entry_id for own in compared if _may_swap(own) for each in own))
    for row, own in zip(rows, groups, strict=True):
        shapes = [_shape(group[0], graphs, chains) for group in own] if len(own) > 1 else []
        names = {each["protein_id"]: each["name"] for each in row["partner_names"]}
        yield Task([row["item"]], Complex(row["item"], row["name"], names, own, shapes), row["cost"])


def _groups(rows: Sequence[Mapping[str, Any]]) -> list[list[Member]]:
    """The members of each QS cluster, its example first. Monomers that nobody deposited are one more."""
    groups = defaultdict(list)
    members = list(map(Member.from_row, rows))
    is_one_protein = all(len(member.copies) == 1 for member in members)
    for row, member in zip(rows, members, strict=True):
        groups[row["cluster_id"], row["qs_cluster"]].append(member)
        if row["holds_monomer"] and is_one_protein:
            groups["", 0].append(member.as_monomer())
    return attested_first(groups.values())


def _may_swap(examples: Sequence[Member]) -> bool:
    """Large complexes are spared the loading of their atoms."""
    return any(len(each.copies) < LARGE and max(each.copies.values()) > 1 for each in examples)


def _shape(example: Member, graphs: "Mapping[str, Graph]", chains: "Mapping[str, Sequence[Chain]]") -> "Shape":
    from qsdb.states.shapes import Fold, Shape

    folds = {
        index: Fold(protein, chain.sequence, chain.positions, chain.cb)
        for index, chain in enumerate(chains.get(example.entry_id, ()))
        if (protein := example.proteins.get(index)) and len(chain.cb)
    }
    graph = graphs[example.assembly_id] if example.size > 1 else None
    return Shape(example.cluster_id, Counter(example.copies), frozenset(example.partners), graph, folds)


def _find_states(complexes: list[Complex]) -> Rows:
    tables: dict[str, list[Row]] = defaultdict(list)
    for each in complexes:
        for table, rows in complex_rows(each).items():
            tables[table] += rows
    return tables


STATES = Stage(
    name="states",
    label="Finding states",
    version=f"1, score {SCORE.version}",  # it scores pairs of its own
    needs=[LINK, VERDICTS, COMPLEXES],
    tables=[Table(name, "complex_id") for name in _TABLES],
    items=lambda job: job.query("states/items", min_confidence=MIN_CONFIDENCE),
    load=_load,
    work=_find_states,
    batch_cost=2000,  # chains
)
