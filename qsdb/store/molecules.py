"""What the chains of stored entries are, for their colours and names."""

from collections.abc import Iterable

from qsdb import sql
from qsdb.store.connection import Database
from qsdb.store.loading import fetch_rows
from qsdb.store.rows import Row


def load_molecules(database: Database, entry_ids: Iterable[str]) -> list[Row]:
    """Format 1 knows no proteins, and gives none."""
    if database.format == 1:
        return []
    return fetch_rows(database.connection, sql.text("queries/explorer/molecules"), entry_ids)
