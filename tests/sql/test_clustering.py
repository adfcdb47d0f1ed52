import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from qsdb import sql
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.ingest.runner import run_stages
from qsdb.ingest.stages.trees import LINK
from qsdb.ingest.workers import Workers

THRESHOLDS = [0, 0.1, 0.25, 0.3, 0.5, 0.7, 0.85, 1]


@pytest.fixture(scope="module")
def families():
    """A database of random score matrices, half of them full of ties, and those matrices."""
    rng, connection, matrices = np.random.default_rng(0), duckdb.connect(), {}
    connection.execute("".join(map(sql.text, sql.names("schema") + sql.names("views"))))
    job = Job(connection, Request())

    def insert(table, rows):
        job.insert(table, pl.DataFrame(rows))

    flags = dict.fromkeys(("is_software", "is_helical"), False)
    flags |= dict.fromkeys(("assembly_index", "peptide_count", "nucleic_acid_count", "trace_count"), 0)
    for number in range(30):
        size, monomers, key = int(rng.integers(1, 14)), number % 3, {"cluster_id": f"c{number}"}
        ids = [f"{number}e{k // 2:02}-{k % 2}" for k in range(size + monomers)]
        scores = rng.random(size * (size - 1) // 2).round(1 if number % 2 else 6)
        matrices[key["cluster_id"]] = ids[:size], scores
        sizes = {"entry_count": 0, "assembly_count": len(ids), "oligomer_count": size}
        insert("clusters", [{**key, **sizes, "name": "", "chain_cluster_ids": [""], "content_hash": ""}])
        members = [
            {"assembly_id": name, "entry_id": name[:-2], "chain_count": 1 + (k < size), "is_author": k % 2 == 0}
            for k, name in enumerate(ids)
        ]
        insert("assemblies", [key | flags | member for member in members])
        pairs = zip(*np.triu_indices(size, 1), scores, strict=True)
        if size > 1:
            insert("build.items", [{"stage": "score", "item": key["cluster_id"], "input_hash": "", "version": ""}])
        insert(
            "qs_scores",
            [key | {"assembly_a": ids[i], "assembly_b": ids[j], "qs_global": s, "qs_best": s} for i, j, s in pairs],
        )
    run_stages([LINK], job, Workers(1))
    return connection, {key: value for key, value in matrices.items() if len(value[1])}


def scipy_cut(scores, threshold):
    return fcluster(linkage(1 - scores, "complete"), 1 - threshold + 1e-9, "distance")


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_the_cut_equals_scipys(families, threshold):
    connection, matrices = families
    labels = dict(connection.execute("select assembly_id, qs_cluster from qs_clusters(?)", [threshold]).fetchall())
    for ids, scores in matrices.values():
        ours, theirs = np.array([labels.pop(name) for name in ids]), scipy_cut(scores, threshold)
        is_together = ours[:, None] == ours
        assert np.array_equal(is_together, theirs[:, None] == theirs)
        assert (scores[is_together[np.triu_indices(len(ids), 1)]] >= threshold).all()
        assert (np.diff(np.bincount(ours)[1:]) <= 0).all()
    assert 0 in labels.values()  # the monomers


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_heterogeneity_and_its_variants(families, threshold):
    connection, matrices = families
    found = connection.sql("from heterogeneity(?)", params=[threshold]).pl().row(0, named=True)
    parts = np.array([scipy_cut(scores, threshold).max() for _, scores in matrices.values()])
    by_authors, by_entries = [], []
    for ids, scores in matrices.values():
        first, second = np.triu_indices(len(ids), 1)
        if len(ids) > 2:
            by_authors.append(scores[(first % 2 == 0) & (second % 2 == 0)].min() < threshold)
            entries = {(i, j) for i, j in zip(first // 2, second // 2, strict=True) if i != j}
            by_entries.append(any(scores[(first // 2 == i) & (second // 2 == j)].max() < threshold for i, j in entries))
    assert (found["sequence_clusters"], found["heterogeneous"]) == (len(parts), (parts > 1).sum())
    assert [found["share_2"], found["share_5_or_more"]] == pytest.approx([np.mean(parts == 2), np.mean(parts > 4)])
    assert [found["author_fraction"], found["between_entries_fraction"]] == pytest.approx(
        [np.mean(by_authors), np.mean(by_entries)]
    )
    assert found["with_monomers_fraction"] >= 0.6  # two families in three have a monomer


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_linkage_on_a_subset_equals_scipys(families, threshold):
    connection, matrices = families
    untied = {key: value for key, value in matrices.items() if int(key[1:]) % 2 == 0}
    kept = sorted({name[:-2] for ids, _ in untied.values() for name in ids if not name.endswith(("01-0", "01-1"))})
    query = "select assembly_id, qs_cluster from qs_clusters_of(?, ?)"
    labels = dict(connection.execute(query, [threshold, kept]).fetchall())
    for ids, scores in untied.values():
        own = [k for k, name in enumerate(ids) if name[:-2] in kept]
        expected = scipy_cut(squareform(squareform(scores)[np.ix_(own, own)]), threshold)
        found = [labels[ids[k]] for k in own]
        assert len(set(zip(found, expected, strict=True))) == len(set(found)) == len(set(expected))
