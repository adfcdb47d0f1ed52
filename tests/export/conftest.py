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
        # An entry supports its other dimer, so that a complex and a cluster are listed as having two states.
        query = "select state_id, complex_id from assembly_states where assembly_id = '3o21-1'"
        [(state, complex)] = connection.sql(query).fetchall()
        connection.execute(
            "update state_support set assembly_id = '3o21-1', state_id = ? where entry_id = '3o21'", [state]
        )
        connection.execute("update assembly_states set is_support = not is_support where entry_id = '3o21'")
        connection.execute("update complexes set supported_state_count = 2 where complex_id = ?", [complex])
        for table, column in (
            ("entries", "title"),
            ("clusters", "name"),
            ("proteins", "name"),
            ("complexes", "name"),
            ("chains", "description"),
        ):
            connection.execute(f"update {table} set {column} = ?", [hostile_text])
    return path
