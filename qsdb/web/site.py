"""What the pages share: the current database, the long work, and the uploads."""

import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from flask import Response, current_app, g, request

from qsdb.errors import DatabaseError
from qsdb.store.connection import Database
from qsdb.store.latest import Latest
from qsdb.web.jobs import Jobs
from qsdb.web.uploads import Uploads


class Site:
    def __init__(self, path: Path, uploads: Path) -> None:
        self.started = time.time_ns()
        self.jobs = Jobs()
        self.uploads = Uploads(uploads)
        self._latest = Latest(path)
        self.open()

    def open(self) -> tuple[str, Database]:
        stamp, opened = self._latest.open()
        if opened.format == 1:
            raise DatabaseError(f"{opened.path} has no proteins or states to explore; `qsdb build` will add them")
        return stamp, opened


def site() -> Site:
    return current_app.extensions["qsdb"]


def database() -> Database:
    """The same for the whole of a request."""
    return _opened()[1]


def database_stamp() -> str:
    """A text that changes when a build replaces the file."""
    return _opened()[0]


def revalidated(view: Callable[..., Response]) -> Callable[..., Response]:
    """Lets a browser keep what a view gives until the database, or qsdb, changes."""

    @wraps(view)
    def checked(**values: str) -> Response:
        tag = f"{site().started}-{database_stamp()}"
        response = Response(status=304) if request.if_none_match.contains(tag) else view(**values)
        response.set_etag(tag)
        response.cache_control.no_cache = True
        return response

    return checked


def _opened() -> tuple[str, Database]:
    if "opened" not in g:
        g.opened = site().open()
    return g.opened
