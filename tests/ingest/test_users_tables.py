"""What users keep in the database survives a build."""

import shutil
import subprocess
import sys

import duckdb
import pytest

import qsdb
from tests.building import change_stage, differences, rows, stage, tables

pytestmark = pytest.mark.usefixtures("quick")

HOLD_OPEN = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
print(flush=True)
input()
connection.execute("create table late as select 1").close()
"""


def write(db, statements):
    duckdb.connect(db).execute(statements).close()


def during_the_build(monkeypatch, action):
    link = stage("link")

    def act_and_list(job):
        action()
        return link.items(job)

    change_stage(monkeypatch, "link", items=act_and_list)


@pytest.fixture
def started(folder, db):
    qsdb.build(folder / "1ubi.pdb.gz", db=db, interfaces=False)
    write(db, "create table notes (entry_id varchar primary key); insert into notes values ('1ubi')")


def test_a_table_keeps_the_rows_of_an_entry_that_goes(folder, db, started):
    (folder / "1ubi.pdb.gz").unlink()
    qsdb.build(folder, db=db, interfaces=False, prune=True)
    assert rows(db, "from notes") == [("1ubi",)]


def test_what_is_committed_during_a_build_is_kept(folder, db, tmp_path, monkeypatch, started):
    changes = """
        insert into notes values ('1hvr'); create schema lab; create table lab.ideas as select 1 as idea;
        create view noted as from entries semi join notes using (entry_id); create macro twice(x) as 2 * x
    """
    qsdb.build(folder, db=tmp_path / "fresh.duckdb")
    during_the_build(monkeypatch, lambda: write(db, changes))
    qsdb.build(folder, db=db)
    assert rows(db, "select entry_id, twice(idea) from noted, lab.ideas order by 1") == [("1hvr", 2), ("1ubi", 2)]
    with pytest.raises(duckdb.ConstraintException), duckdb.connect(db) as connection:
        connection.execute("insert into notes values ('1hvr')")
    write(db, "drop table notes")
    assert not differences(db, tables(tmp_path / "fresh.duckdb"))
    monkeypatch.undo()
    assert qsdb.build(folder, db=db).is_empty()


def test_a_build_does_not_replace_a_file_that_another_program_is_writing(folder, db, monkeypatch, started):
    writers = []

    def start_writer():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        writers.append(subprocess.Popen([sys.executable, "-c", HOLD_OPEN, db], **pipes))
        writers[0].stdout.readline()

    with monkeypatch.context() as patch, pytest.raises(qsdb.DatabaseError, match="open for writing"):
        during_the_build(patch, start_writer)
        qsdb.build(folder, db=db, interfaces=False)
    writers[0].communicate(b"\n")
    assert qsdb.build(folder, db=db, interfaces=False)["items"].sum() == 0  # the work was kept
    assert rows(db, "select count(*) from late, entries") == [(3,)]


def test_nor_one_that_this_program_is_writing(folder, db, started):
    with duckdb.connect(db), pytest.raises(qsdb.DatabaseError, match="close that connection"):
        qsdb.build(folder, db=db)


def test_nor_another_database_that_has_taken_its_place(folder, db, monkeypatch, sample_db, started):
    during_the_build(monkeypatch, lambda: shutil.copy(sample_db, db))
    with pytest.raises(qsdb.DatabaseError, match="was replaced"):
        qsdb.build(folder, db=db, interfaces=False)
    assert db.read_bytes() == sample_db.read_bytes()
