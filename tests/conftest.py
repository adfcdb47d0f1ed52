import logging
import os
import shutil
import signal
import sys
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

import numba
import pytest

import qsdb
from qsdb.cli import main
from qsdb.ingest.demo import SAMPLE
from qsdb.structure.read import read_structure

HAS_OPENMM = find_spec("openmm") is not None  # it has no wheel for an old glibc
collect_ignore = [] if HAS_OPENMM else ["modelling"]


def pytest_configure():
    """Kernels check every index, here and in workers. Their cache keeps this code apart from the unchecked."""
    os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
    numba.config.reload_config()
    logging.getLogger("qsdb.compiling").disabled = True  # or messages would depend on what is cached
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with Ctrl-C ignored


@pytest.fixture(autouse=True)
def no_default_database(monkeypatch):
    monkeypatch.delenv("QSDB_DB", raising=False)


@pytest.fixture(scope="session")
def sample_file():
    """The path of a bundled entry."""
    return lambda entry_id: next(SAMPLE.glob(f"{entry_id}.*.gz"))


@pytest.fixture(scope="session")
def sample_structure(sample_file):
    """A bundled entry, read once."""
    return cache(lambda entry_id: read_structure(sample_file(entry_id)))


@pytest.fixture(scope="session")
def sample_db(tmp_path_factory):
    """The path of the sample's database, whose source files are gone."""
    path = tmp_path_factory.mktemp("sample") / "qsdb.duckdb"
    qsdb.demo(db=path).close()
    shutil.rmtree(path.parent / "qsdb-sample")
    return path


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process, as the `qsdb` script does."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["qsdb", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
