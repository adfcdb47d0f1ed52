import shutil
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache

import pytest

import qsdb
from qsdb.ingest import workers
from qsdb.sequence import clustering, links
from tests.building import SMALL, tables

_link_finder = links.link_finder


@cache
def _all_links(sequences, rule):
    with _link_finder(sequences, rule, 1) as find:
        return find(range(len(sequences)), range(len(sequences)))


@contextmanager
def _remembering_finder(sequences, rule, _):
    yield lambda queries, targets: [
        (a, b) for a, b in _all_links(tuple(sequences), rule) if a in queries and b in targets
    ]


@pytest.fixture
def quick(monkeypatch):
    """Builds start no worker processes, and run MMseqs2 once for each set of sequences."""

    def submit(_, function, inputs):
        future = Future()
        try:
            future.set_result(workers._timed(function, inputs))
        except SystemExit:  # stands for a crash
            future.set_exception(workers.BrokenExecutor())
        return future

    monkeypatch.setattr(workers.Workers, "_submit", submit)
    monkeypatch.setattr(workers.Workers, "warm_up", lambda *_: None)
    monkeypatch.setattr(clustering, "link_finder", _remembering_finder)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, sample_file):
    """Eight small entries, not to be changed."""
    folder = tmp_path_factory.mktemp("entries")
    for entry_id in SMALL:
        shutil.copy(sample_file(entry_id), folder)
    return folder


@pytest.fixture(scope="session")
def fresh_tables(shared_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("fresh") / "fresh.duckdb"
    qsdb.build(shared_folder, db=path)
    return tables(path)


@pytest.fixture
def folder(tmp_path, sample_file):
    """Two HIV protease dimers and ubiquitin."""
    (folder := tmp_path / "it's my földer").mkdir()
    for entry_id in ("1hvr", "4e43", "1ubi"):
        shutil.copy(sample_file(entry_id), folder)
    return folder


@pytest.fixture
def db(tmp_path):
    return tmp_path / "it's a test.duckdb"
