import subprocess
import sys

import pytest
from distributed import LocalCluster

import qsdb
import qsdb.ingest.entries
import qsdb.ingest.trees
from qsdb.ingest.workspace import writer_lock
from tests.building import SMALL, crash_on_ubiquitin, crash_once, differences, items, tables

# Runs `qsdb build`, and meets with a fault just after its first write to one table.
FAULTY_BUILD = """
import os, resource, signal, sys
from qsdb.cli import main
from qsdb.ingest.job import Job

table, fault = sys.argv.pop(1), sys.argv.pop(1)
insert = Job.insert

def faulty(job, name, rows):
    insert(job, name, rows)
    if name == table and fault == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    elif name == table:
        os.killpg(0, signal.SIGINT) if fault == "SIGINT" else os.kill(os.getpid(), signal.SIGKILL)

Job.insert = faulty
main()
"""


@pytest.mark.parametrize(
    ("table", "fault", "files_left"),
    [
        ("chains", "SIGKILL", 6),
        ("qs_scores", "SIGKILL", 0),
        ("linkage", "SIGINT", 0),
        ("qs_scores", "full", 0),
        ("build_stages", "SIGKILL", 0),
    ],
)
def test_a_stopped_build_loses_nothing_and_resumes(shared_folder, fresh_tables, db, table, fault, files_left):
    qsdb.build(sorted(shared_folder.iterdir())[:2], db=db, jobs=1, interfaces=False)
    before = tables(db)
    command = [sys.executable, "-c", FAULTY_BUILD, table, fault, "build", shared_folder, "--db", db]
    stopped = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=300)
    assert stopped.returncode != 0 and "Traceback" not in stopped.stderr
    assert not differences(db, before)
    with pytest.raises(qsdb.DatabaseError, match="unfinished"):
        qsdb.open(next(db.parent.glob(".*.work/work.duckdb")))
    assert items(qsdb.build(shared_folder, db=db))["ingest"] == files_left
    assert not differences(db, fresh_tables)


def test_queries_work_during_an_update_and_a_second_writer_is_told(folder, db, monkeypatch):
    qsdb.build(folder / "1ubi.pdb.gz", db=db, interfaces=False)
    reader, link, seen = qsdb.open(db), qsdb.ingest.trees.run, []

    def look_and_link(job):
        seen.append(len(qsdb.open(db).sql("from entries")))
        return link(job)

    monkeypatch.setattr(qsdb.ingest.trees, "run", look_and_link)
    qsdb.build(folder, db=db, interfaces=False)
    assert (seen, len(reader.sql("from entries")), len(qsdb.open(db).sql("from entries"))) == ([1], 1, 3)
    with writer_lock(db), pytest.raises(qsdb.DatabaseError, match="another build"):
        qsdb.build(folder, db=db)


def test_a_crash_costs_one_file_which_is_tried_again(shared_folder, fresh_tables, db, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(qsdb.ingest.entries, "read_sources", crash_on_ubiquitin)
        qsdb.build(shared_folder, db=db, jobs=2, interfaces=False)
    database = qsdb.open(db)
    assert set(database.sql("from entries")["entry_id"]) == set(SMALL) - {"1ubi"}
    assert "crashed" in database.sql("select reason from skipped where kind = 'file'").item()
    assert items(qsdb.build(shared_folder, db=db, interfaces=False))["ingest"] == 1


def test_dask_with_a_worker_killed_equals_fresh(shared_folder, fresh_tables, db, monkeypatch):
    monkeypatch.setattr(qsdb.ingest.entries, "read_sources", crash_once)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        qsdb.build(shared_folder, db=db, scheduler=cluster.scheduler_address)
    (shared_folder / ".crashed").unlink()
    assert not differences(db, fresh_tables)
