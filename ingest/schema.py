"""Giving a file this release's tables and views, whichever format it has."""

import hashlib
import logging
from importlib.metadata import version

import duckdb
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.ingest import pipeline, runner
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.store.connection import Database

logger = logging.getLogger("qsdb")


def prepare(connection: DuckDBPyConnection) -> None:
    """Make or migrate the tables and replace the views, all or nothing, and mark the file as unfinished."""
    connection.begin()
    is_new = not connection.sql("from duckdb_tables() where table_name = 'qsdb_format'").fetchall()
    stored = sql.FORMAT_VERSION if is_new else connection.sql("select version from qsdb_format").fetchall()[0][0]
    if stored < sql.FORMAT_VERSION:
        _move_namesakes(connection, stored)
        _upgrade(connection, stored)
    connection.execute(definitions())
    if stored < sql.FORMAT_VERSION:
        runner.adopt(pipeline.STAGES, Job(connection, Request()), f"format {stored}")
    _stamp(connection, None)
    connection.commit()


def mark_complete(connection: DuckDBPyConnection) -> None:
    connection.begin()
    _stamp(connection, _signature(connection))
    connection.commit()


def is_current(database: Database) -> bool:
    """Whether the last build gave a file this release's tables and views."""
    if database.format != sql.FORMAT_VERSION:
        return False
    return database.sql("select signature from qsdb_format").item() == _signature(database.connection)


def definitions() -> str:
    return "".join(map(sql.text, sql.names("schema") + sql.names("views")))


def own_relations() -> dict[str, str]:
    """This release's tables and views, as `schema.name`, each with its kind."""
    with duckdb.connect() as blank:
        blank.execute(definitions())
        return _relations(blank)


def _relations(connection: DuckDBPyConnection) -> dict[str, str]:
    return dict(connection.execute(sql.text("migrations/relations")).fetchall())


def _upgrade(connection: DuckDBPyConnection, stored: int) -> None:
    """DuckDB alters no table that has an index, so any that users have put on qsdb's are made again afterwards."""
    own = _known_relations(connection, stored)
    indexes = [row for row in connection.execute(sql.text("migrations/indexes")).fetchall() if row[0] in own]
    for _, drop, _ in indexes:
        connection.execute(drop)
    for old in range(stored, sql.FORMAT_VERSION):
        connection.execute(sql.text(f"migrations/format_{old}/upgrade"))
    for table, _, create in indexes:
        if table in _relations(connection):
            connection.execute(create)


def _known_relations(connection: DuckDBPyConnection, format: int) -> set[str]:
    return {name for (name,) in connection.execute(sql.text(f"migrations/format_{format}/relations")).fetchall()}


def _move_namesakes(connection: DuckDBPyConnection, stored: int) -> None:
    """A user's table may have a name that a later format took."""
    known = _known_relations(connection, stored)
    present = _relations(connection)
    for name in sorted(own_relations().keys() & present.keys() - known):
        free = f"{name}_user"
        while free in present:
            free += "_"
        connection.execute(f"alter {present[name]} {name} rename to {free.partition('.')[2]}")
        logger.warning("qsdb now uses the name %s, so your %s of that name is now %s", name, present[name], free)


def _signature(connection: DuckDBPyConnection) -> str:
    contents = connection.execute(sql.text("stages/runner/contents")).fetchall()
    return hashlib.sha256(repr((contents, definitions())).encode()).hexdigest()


def _stamp(connection: DuckDBPyConnection, signature: str | None) -> None:
    connection.execute("delete from qsdb_format")
    values = [sql.FORMAT_VERSION, signature is not None, version("qsdb"), signature]
    connection.execute("insert into qsdb_format values (?, ?, ?, ?)", values)
