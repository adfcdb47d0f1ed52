import shutil

import duckdb
import pytest


@pytest.fixture(scope="session")
def hostile_text():
    return '=HYPERLINK("x") </td><script>alert(1)</script> $\\frac$ é,\t\'"'


@pytest.fixture(scope="session")
def hostile_db(sample_db, hostile_text, tmp_path_factory):
    """The sample, with markup and a formula for every title and name."""
    path = shutil.copy(sample_db, tmp_path_factory.mktemp("hostile") / "qsdb.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("update complexes set supported_state_count = 2")  # so that all are listed
        for table, column in (
            ("entries", "title"),
            ("clusters", "name"),
            ("proteins", "name"),
            ("complexes", "name"),
            ("chains", "description"),
        ):
            connection.execute(f"update {table} set {column} = ?", [hostile_text])
    return path
