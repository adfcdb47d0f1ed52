"""The evolutionary evidence that a build stored for an entry's interfaces."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from qsdb.store.connection import Database


def load_evidence(database: "Database", entry_id: str) -> "pl.DataFrame":
    """One row for each interface that has an alignment: `chain_a`, `chain_b`, `operator`, then the features."""
    return database.query("load_evidence", [entry_id])
