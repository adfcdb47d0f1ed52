"""A database for a program that runs for weeks, on several threads."""

import threading
from pathlib import Path

from duckdb import DuckDBPyConnection

from qsdb.store.connection import Database


class SharedDatabase(Database):
    """Each thread has a connection of its own to one open file."""

    @property
    def connection(self) -> DuckDBPyConnection:
        if not hasattr(self._own, "connection"):
            self._own.connection = self._first.cursor().execute("use qsdb")
        return self._own.connection

    @connection.setter
    def connection(self, first: DuckDBPyConnection) -> None:
        self._first = first
        self._own = threading.local()


class Latest:
    """The file that a path names now. One that a build has replaced closes when its last reader is done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._opened: tuple[str, SharedDatabase] | None = None

    def open(self) -> tuple[str, Database]:
        """A text that changes when the file does, and the database."""
        with self._lock:
            status = self.path.stat() if self.path.is_file() else None
            stamp = f"{status.st_ino}-{status.st_mtime_ns}" if status else ""
            if self._opened is None or self._opened[0] != stamp:
                self._opened = stamp, SharedDatabase(self.path)
            return self._opened
