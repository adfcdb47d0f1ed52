"""Loading what searches need before anyone asks, and again whenever a build replaces the database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from qsdb.api.lookup import find_templates, rank_templates
from qsdb.errors import QsdbError
from qsdb.store.connection import Database
from qsdb.store.proteins import is_protein
from qsdb.store.templates import load_labels, load_library
from qsdb.templates.query import Query, is_peptide
from qsdb.templates.ranker import load_ranker
from qsdb.web.site import Site

INTERVAL = 30  # seconds between looks for a new database

_PATIENCE = 10  # seconds; a thread that is still in DuckDB as Python ends can abort the process


@contextmanager
def kept_warm(site: Site) -> Iterator[None]:
    stopped = threading.Event()
    thread = threading.Thread(target=_watch, args=(site, stopped), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(_PATIENCE)


def warm(database: Database) -> None:
    """One search by name and one by sequence, which leave the names, sequences, models and kernels loaded."""
    is_protein(database, "any name")
    if sequence := next((each for each in load_library(database).sequences if not is_peptide(each)), None):
        for answer in find_templates(database, [Query((sequence.upper(),))]):
            rank_templates(database, answer.lookups, load_ranker(None))
            load_labels(database, answer.entry_ids)


def _watch(site: Site, stopped: threading.Event) -> None:
    warmed = None
    while not stopped.is_set():
        with suppress(QsdbError):  # the next page says what is wrong
            if (stamp := site.open()[0]) != warmed:
                warmed = stamp
                warm(site.open()[1])
        stopped.wait(INTERVAL)
