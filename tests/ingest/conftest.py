import shutil

import pytest

import qsdb
from tests.building import SMALL, tables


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
