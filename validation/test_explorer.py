"""The explorer on the large data: its largest particles in a browser, and the best assemblies that nobody deposited."""

import pytest

import qsdb
from benchmarks.common import whole_db
from benchmarks.serving import serving
from qsdb.api.exhibits import stored_exhibit
from tests.browser.conftest import context, page  # noqa: F401
from tests.browser.viewing import check_turning


@pytest.fixture(scope="session")
def address():
    with serving(whole_db()) as start:
        yield start


@pytest.mark.parametrize("entry_id", ["4v5l", "1ihm"])
def test_a_ribosome_and_a_capsid_can_be_turned(page, entry_id):  # noqa: F811
    page.goto(f"/entry/{entry_id}")
    check_turning(page, page.locator(".viewer"))


def test_best_assemblies_that_nobody_deposited_can_be_shown():
    database, missed = qsdb.open(whole_db()), []
    rows = database.sql(
        "select entry_id, chain_count from best_assemblies where assembly_id is null and chain_count > 0"
    )
    for entry_id, chain_count in rows.iter_rows():
        try:
            shown = stored_exhibit(database, f"{entry_id}:best")
        except qsdb.InputError:
            missed.append(entry_id)
            continue
        assert sum(shown.structure.chains[index].kind == "protein" for index in shown.assembly.chains) == chain_count
    print(f"\n{len(rows) - len(missed)} of {len(rows)} are built; not {missed}")
    assert len(missed) <= 0.05 * len(rows)
