"""Builds that are stopped, and workers that die."""

import subprocess
import sys
import threading
import time
from concurrent.futures import Future

import pytest
from distributed import LocalCluster

import qsdb
from qsdb.ingest import workers
from qsdb.ingest.stages.interfaces import measuring
from qsdb.ingest.workspace import writer_lock
from tests.building import SMALL, change_stage, crash_stage, differences, items, stage, tables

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


def cluster(**options):
    return LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None, **options)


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
def test_a_stopped_build_loses_nothing_and_resumes(shared_folder, fresh_tables, db, table, fault, files_left, quick):
    qsdb.build(sorted(shared_folder.iterdir())[:2], db=db, jobs=1, interfaces=False)
    before = tables(db)
    command = [sys.executable, "-c", FAULTY_BUILD, table, fault, "build", shared_folder, "--db", db]
    stopped = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=300)
    assert stopped.returncode != 0 and "Traceback" not in stopped.stderr
    assert not differences(db, before)
    with pytest.raises(qsdb.DatabaseError, match="unfinished"):
        qsdb.open(next(db.parent.glob(".*.work/work.duckdb")))
    assert items(qsdb.build(shared_folder, db=db)).get("ingest", 0) == files_left
    assert not differences(db, fresh_tables)


def test_queries_work_during_an_update_and_a_second_writer_is_told(folder, db, monkeypatch, quick):
    qsdb.build(folder / "1ubi.pdb.gz", db=db, interfaces=False)
    reader, link, seen = qsdb.open(db), stage("link"), []

    def look_and_link(clusters):
        seen.append(len(qsdb.open(db).sql("from entries")))
        return link.work(clusters)

    change_stage(monkeypatch, "link", work=look_and_link)
    qsdb.build(folder, db=db, interfaces=False)
    assert (seen, len(reader.sql("from entries")), len(qsdb.open(db).sql("from entries"))) == ([1], 1, 3)
    with writer_lock(db), pytest.raises(qsdb.DatabaseError, match="another build"):
        qsdb.build(folder, db=db)


def test_a_crash_costs_one_item_which_is_reported_and_tried_again(shared_folder, fresh_tables, db, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        crash_stage(patch, "ingest", "1ubi")
        crash_stage(patch, "score", "4e43-1")
        crash_stage(patch, "interfaces", "1a8o")
        qsdb.build(shared_folder, db=db, jobs=2, interfaces=False)
        qsdb.build(shared_folder, db=db, jobs=2)
    with qsdb.open(db) as database:
        assert set(database.sql("from entries")["entry_id"]) == set(SMALL) - {"1ubi"}
        assert database.sql("select kind from skipped where reason like '%crashed%' order by 1")["kind"].to_list() == [
            *("file", "interfaces", "score")
        ]
        assert len(database.sql("from qs_scores")) > 0
        assert database.show("1hvr")["qs_cluster"].to_list()[0] is None
        faults = database.check()
        assert set(faults.filter(faults["faults"] > 0)["check"]) == {
            "stages_finished",
            "every_pair_scored",
            "states_placed",
        }
    assert all(f"The stage {name} failed on 1 " in caplog.text for name in ("ingest", "score", "interfaces"))
    done = items(qsdb.build(shared_folder, db=db))
    assert (done["ingest"], done["score"], done["interfaces"]) == (1, 1, 2)
    assert not differences(db, fresh_tables)


def test_an_error_in_one_item_spares_the_others_of_its_batch(folder, db, monkeypatch, quick):
    measure = measuring.measure_entries

    def fail_on_ubiquitin(entries):
        assert all(structure.entry_id != "1ubi" for structure, _ in entries)
        return measure(entries)

    monkeypatch.setattr(measuring, "measure_entries", fail_on_ubiquitin)
    monkeypatch.setattr("qsdb.ingest.runner._BATCHES_FOR_EACH_WORKER", 0.1)
    assert items(qsdb.build(folder, db=db))["interfaces"] == 2
    failures = qsdb.open(db).sql("from skipped where kind = 'interfaces'")
    assert failures["entry_id"].to_list() == ["1ubi"] and "AssertionError" in failures["reason"][0]


def test_batches_that_need_much_memory_do_not_run_together(monkeypatch):
    waiting, together = {}, []

    def submit(_, function, batch):
        waiting[future := Future()] = batch[0]
        together.append(sorted(waiting.values()))
        return future

    def finish_first(_, futures):
        del waiting[first := next(iter(futures))]
        first.set_result(("done", 0))
        return {first}

    monkeypatch.setattr(workers, "memory_limit", lambda: 200)
    monkeypatch.setattr(workers.Workers, "_submit", submit)
    monkeypatch.setattr(workers.Workers, "_first_done", finish_first)
    needs = [1, 70, 2, 60, 3, 500, 4]
    assert [batch[0] for batch, _ in workers.Workers(2).map(len, [[k] for k in needs], list, float)] == needs
    assert [1, 2, 70] in together and [500] in together
    assert all(sum(each[-2:]) <= 100 for each in together if len(each) > 1)


def test_dask_with_a_worker_killed_equals_fresh(shared_folder, fresh_tables, db, monkeypatch, tmp_path):
    crash_stage(monkeypatch, "ingest", "3o21", marker=tmp_path / "crashed")
    with cluster(n_workers=2) as running:
        qsdb.build(shared_folder, db=db, scheduler=running.scheduler_address)
    assert (tmp_path / "crashed").exists()
    assert not differences(db, fresh_tables)


@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_a_lost_dask_cluster_stops_the_build(folder, db, monkeypatch, tmp_path, lost):
    marker = tmp_path / "started"

    def wait_for_ever(_):
        marker.touch()
        time.sleep(600)

    def stop(running):
        while not marker.exists():
            time.sleep(0.1)
        running.scale(0) if lost == "workers" else running.close()

    change_stage(monkeypatch, "ingest", work=wait_for_ever)
    monkeypatch.setattr(workers, "_LOST_WORKERS_SECONDS", 1)
    with cluster(n_workers=1) as running:
        stopper = threading.Thread(target=stop, args=[running], daemon=True)
        stopper.start()
        with pytest.raises(qsdb.QsdbError, match="lost its Dask"):
            qsdb.build(folder, db=db, scheduler=running.scheduler_address)
        stopper.join()
