import shutil

import duckdb
import pytest
from polars.testing import assert_frame_equal

import qsdb


@pytest.fixture(scope="module")
def light_db(sample_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    with duckdb.connect(shutil.copy(sample_db, folder / "full.duckdb")) as connection:
        connection.execute("create table private as select 1")
    return qsdb.light(folder / "it's light.duckdb", db=folder / "full.duckdb")


def test_it_gives_the_same_answers(sample_db, light_db, sample_structure, sample_file, tmp_path):
    sequence = sample_structure("3o21").chains[0].sequence
    for ask in (
        lambda db: qsdb.open(db).stats(),
        lambda db: qsdb.open(db).show("3o21"),
        lambda db: qsdb.open(db).check(),
        lambda db: qsdb.open(db).sql("from interfaces order by interface_id"),
        lambda db: qsdb.states("3o21", db=db),
        lambda db: qsdb.templates(sequence, db=db),
        lambda db: qsdb.search("3o21-1", db=db),
        lambda db: qsdb.search(sample_file("1hvr"), db=db),
        lambda db: qsdb.score("4zmj", "8fae", db=db, proteins_only=True),
    ):
        assert len(expected := ask(sample_db))
        assert_frame_equal(ask(light_db), expected, abs_tol=1e-3)
    files = set(qsdb.export(tmp_path, db=light_db, ids="1hvr")["file"])
    assert "qs_scores.parquet" in files and not files & {"atoms.parquet", "private.parquet"}


def test_what_needs_atoms_says_so(light_db, sample_file, tmp_path):
    for ask in (
        lambda: qsdb.classify("1hvr", db=light_db),
        lambda: qsdb.assemble("1hvr", db=light_db),
        lambda: qsdb.export(tmp_path, db=light_db, mmcif=True),
        lambda: qsdb.open(light_db).sql("select x from atoms where entry_id = '1hvr'"),
        lambda: qsdb.build(sample_file("1hvr"), db=light_db),
        lambda: qsdb.light(tmp_path / "again.duckdb", db=light_db),
    ):
        with pytest.raises(qsdb.QsdbError, match="light copy"):
            ask()
    with pytest.raises(qsdb.DatabaseError, match="--proteins-only"):
        qsdb.score("1hvr", "4e43", db=light_db)


def test_it_overwrites_nothing_unasked_and_never_the_database(sample_db, light_db, cli):
    assert "exists" in cli("light", light_db, "--db", sample_db).err
    assert "the database itself" in cli("light", sample_db, "--db", sample_db, "--overwrite").err
    assert not list(light_db.parent.glob(".*.part*"))


def test_a_copy_made_in_many_transactions_is_the_same(sample_db, light_db, tmp_path, monkeypatch):
    monkeypatch.setattr("qsdb.ingest.light._ATOMS_AT_ONCE", 10_000)
    monkeypatch.setattr("qsdb.ingest.light._BATCHES_AT_ONCE", 3)
    pieces = qsdb.light(tmp_path / "pieces.duckdb", db=sample_db)
    expected, found = (
        qsdb.open(path).sql("from coordinates order by entry_id, chain_index") for path in (light_db, pieces)
    )
    assert len(found) > 22 and found.equals(expected)
