import pytest

import qsdb


@pytest.fixture(scope="module")
def database(sample_db):
    return qsdb.open(sample_db)


@pytest.fixture(scope="module")
def chains(sample_structure):
    """The distinct sequences of a bundled entry's chains of one kind."""

    def of(entry_id, kind="protein"):
        return list(dict.fromkeys(each.sequence for each in sample_structure(entry_id).chains if each.kind == kind))

    return of
