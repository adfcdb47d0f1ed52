"""The stage that joins sequence clusters into complexes. It is redone as a whole whenever the clusters are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import WHOLE, Stage, Table, Task
from qsdb.ingest.stages.clusters import MEMBERSHIP
from qsdb.states import LARGE
from qsdb.states.names import hashed_id, paralogues_name, shared_name


class Clusters(NamedTuple):
    constructs: pl.DataFrame  # the rows of states/constructs
    clusters: pl.DataFrame  # those of states/clusters


def _load(job: Job, _: pl.DataFrame) -> Iterator[Task[Clusters]]:
    job.connection.execute("delete from build.synonyms")
    job.run("states/identities")
    clusters = Clusters(job.query("states/constructs"), job.query("states/clusters"))
    job.connection.execute("drop table identities")
    yield Task([WHOLE], clusters, count=len(clusters.clusters))


def _join(inputs: list[Clusters]) -> Rows:
    from qsdb.states.complexes import Construct, find_partners, join_compositions, join_constructs

    constructs, clusters = inputs[0].constructs, inputs[0].clusters.to_dicts()
    known = constructs.filter(pl.col("sequence") != "").select("chain_cluster_id", "accession", "sequence")
    leaders = join_constructs(map(Construct._make, known.iter_rows()))
    usual = constructs.unique("chain_cluster_id", keep="first", maintain_order=True)
    names = dict(usual.select("chain_cluster_id", "name").iter_rows())
    proteins = {each: leaders.get(each, each) for each in names}
    for cluster in clusters:
        own = frozenset(proteins[each] for each in cluster["chain_cluster_ids"] if each in proteins)
        cluster["protein_ids"] = own or frozenset([cluster["cluster_id"]])  # none of its chains is identified
        cluster["is_identified"] = all(each in proteins for each in cluster["chain_cluster_ids"])
    complexes = defaultdict(list)
    for cluster, number in zip(clusters, join_compositions([each["protein_ids"] for each in clusters]), strict=True):
        complexes[number].append(cluster)
    rows = []
    for members in complexes.values():
        oldest = min(tuple(each["oldest"].values()) for each in members)
        partners = find_partners(each["protein_ids"] for each in members)
        common = {"complex_id": hashed_id("x", oldest[1]), "name": _name(members, names)}
        rows += [
            common | {"cluster_id": each["cluster_id"], "partners": sorted(each["protein_ids"] & partners)}
            for each in members
        ]
    protein_ids = [proteins[each] for each in names]
    return {
        "build.cluster_complexes": rows,
        "build.constructs": usual.select("chain_cluster_id", "span").with_columns(
            protein_id=pl.Series(protein_ids, dtype=pl.String),
            name=pl.Series([names[each] for each in protein_ids], dtype=pl.String),
        ),
    }


def _name(clusters: Sequence[Mapping[str, Any]], names: Mapping[str, str]) -> str:
    """After its largest cluster, which comes first."""
    largest = next((each for each in clusters if each["is_identified"]), clusters[0])
    if len(largest["protein_ids"]) >= LARGE:
        return shared_name([names[each] for each in largest["protein_ids"]]) or largest["name"]
    uses: Counter[tuple[str, int]] = Counter()
    for protein in (each for cluster in clusters for each in cluster["proteins"]):
        uses[protein["name"], protein["taxon_id"]] += protein["entries"]
    ranked = sorted(uses, key=lambda protein: (-uses[protein], protein))
    return paralogues_name([name for name, taxon_id in ranked if taxon_id == ranked[0][1]]) or largest["name"]


COMPLEXES = Stage(
    name="complexes",
    label="Joining clusters into complexes",
    version="1",
    needs=[MEMBERSHIP],
    tables=[Table("build.cluster_complexes"), Table("build.constructs"), Table("build.synonyms")],
    items=lambda job: job.connection.sql(
        "select item, input_hash || version as inputs from build.items where stage = 'membership'"
    ).pl(),
    load=_load,
    work=_join,
)
