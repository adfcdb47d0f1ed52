"""Stored crystals, as the assembly model takes them."""

from collections import defaultdict

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.interface.crystal_graph import Record, StoredCrystal
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows
from qsdb.store.rows import graph_from


def load_crystals(connection: DuckDBPyConnection, wanted: pl.DataFrame) -> list[StoredCrystal]:
    """For some rows of the query `crystal_recurrence`."""
    counts = dict(wanted.select("entry_id", "recurrence").iter_rows())
    records = defaultdict(list)
    for row in fetch_rows(connection, sql.text("queries/load_records"), counts):
        fields = {**row, "edges": row["edges"].reshape(-1, 3)}
        records[fields.pop("entry_id")].append(Record(**fields))
    crystals = []
    for row in fetch_rows(connection, sql.text("queries/load_crystals"), counts):
        entry_id = row["entry_id"]
        known = np.array(counts[entry_id], int).reshape(-1, 5)
        recurrence = np.zeros((len(row["log_odds"]), 4), int)
        recurrence[known[:, 0]] = known[:, 1:]
        crystals.append(StoredCrystal(entry_id, graph_from(row), row["log_odds"], recurrence, records[entry_id]))
    return crystals


def load_training_crystals(database: Database) -> list[StoredCrystal]:
    """All of them. Format 1 has none."""
    return load_crystals(database.connection, database.query("crystal_recurrence")) if database.format > 1 else []
