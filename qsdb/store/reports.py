"""What the reports on a database and on a sequence cluster show."""

from typing import Any, NamedTuple

import polars as pl

from qsdb.store.connection import Database
from qsdb.store.labels import in_reading_order, with_labels


class Overview(NamedTuple):
    counts: dict[str, Any]  # of entries, assemblies, clusters and so on
    stoichiometries: pl.DataFrame
    compositions: pl.DataFrame  # empty in format 1
    symmetries: pl.DataFrame
    heterogeneous_clusters: pl.DataFrame


def load_overview(database: Database, threshold: float) -> Overview:
    everything = {"entry_ids": None}
    return Overview(
        database.query("summary").row(0, named=True),
        database.query("report/stoichiometries", everything),
        database.query("report/compositions") if database.format > 1 else pl.DataFrame(),
        database.query("report/symmetries"),
        database.query(
            "report/heterogeneous_clusters", {"threshold": threshold} | (everything if database.format > 1 else {})
        ),
    )


def load_cluster(database: Database, cluster_id: str, threshold: float) -> tuple[dict[str, Any], pl.DataFrame]:
    """Its row of `clusters`, and its assemblies with their consensus."""
    cluster = database.sql("from clusters where cluster_id = ?", [cluster_id]).row(0, named=True)
    members = database.query("report/cluster_members", {"cluster": cluster_id, "threshold": threshold})
    return cluster, in_reading_order(with_labels(database, members))
