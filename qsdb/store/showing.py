"""What `show` says of an entry or a protein."""

from typing import Any, NamedTuple

import polars as pl

from qsdb.store.connection import Database, check_threshold
from qsdb.store.labels import with_labels
from qsdb.store.proteins import Protein, find_protein, load_structures

_OF_A_STATE = ("state_id", "state", "is_supported", "relation", "state_entry_ids")


class Shown(NamedTuple):
    rows: pl.DataFrame  # of `Database.show`
    protein: Protein | None  # None for an entry


def show(database: Database, id: str, threshold: float) -> Shown:
    threshold = check_threshold(threshold)
    example = database.sql("select min(entry_id) from assemblies where cluster_id = ?", [id.strip().lower()]).item()
    if found := database.find_entry(example or id):
        return Shown(_entry_rows(database, found[0], threshold), None)
    protein = find_protein(database, id)
    return Shown(load_structures(database, protein, threshold), protein)


def load_best(database: Database, entry_id: str) -> dict[str, Any] | None:
    """Its row of `best_assemblies`."""
    if database.format == 1:
        return None
    return next(database.sql("from best_assemblies where entry_id = ?", [entry_id]).iter_rows(named=True), None)


def _entry_rows(database: Database, entry_id: str, threshold: float) -> pl.DataFrame:
    own = database.sql(
        "from assemblies join entries using (entry_id) where entry_id = ? order by assembly_index", [entry_id]
    )
    options = {"entry": entry_id, "own": own["assembly_id"].to_list() or [""], "threshold": threshold}
    clusters = own["cluster_id"].drop_nulls().unique(maintain_order=True).to_list() or [""]
    rows = pl.concat(database.query("show", options | {"cluster": cluster}) for cluster in clusters)
    unclustered = own.filter(pl.col("cluster_id").is_null()).with_columns(is_own=True)
    rows = pl.concat([rows, unclustered], how="diagonal_relaxed").select(rows.columns)
    rows = rows.sort("is_own", descending=True, maintain_order=True)
    if database.format == 1:
        return rows
    rows = _with_states(database, rows, entry_id, threshold)
    facts = database.query("proteins/entry", {"entry": entry_id})
    rows = with_labels(database, rows).join(facts, on="entry_id", how="left", maintain_order="left")
    return rows.select(pl.exclude(_OF_A_STATE), *_OF_A_STATE)


def _with_states(database: Database, rows: pl.DataFrame, entry_id: str, threshold: float) -> pl.DataFrame:
    """Add an example of each state that only other constructs have, and every row's state; the supported first."""
    placed = database.query("states/of_entry", {"entry": entry_id})
    shown = placed.join(rows, on="assembly_id", how="semi")
    ids = placed.filter("is_example").join(shown, on="state_id", how="anti")["assembly_id"].to_list()
    if ids:
        clusters = database.sql("select cluster_id from assemblies where assembly_id in ?", [ids]).to_series().to_list()
        examples = database.query("states/examples", {"ids": ids, "clusters": clusters, "threshold": threshold})
        rows = pl.concat([rows, examples], how="diagonal_relaxed")
    rows = rows.join(placed.select("assembly_id", *_OF_A_STATE), on="assembly_id", how="left", maintain_order="left")
    return rows.sort("is_own", pl.col("is_own") | pl.col("is_supported"), descending=True, maintain_order=True)
