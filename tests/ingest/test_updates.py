"""What an update redoes, and what it leaves."""

import os
import shutil

import duckdb
import polars as pl
import pytest

import qsdb
from qsdb import interface
from qsdb.ingest import workspace
from qsdb.ingest.request import Request
from qsdb.ingest.stages.scores import tiles
from tests.building import change_stage, differences, items, rows, tables, write_alignment
from tests.synthetic import text_of

pytestmark = pytest.mark.usefixtures("quick")


def build(*paths, db, **options):
    return items(qsdb.build(*paths, db=db, **{"interfaces": False, "jobs": 1} | options))


def test_step_by_step_equals_fresh(shared_folder, fresh_tables, db):
    build(sorted(shared_folder.iterdir())[1::2], db=db)
    assert build(shared_folder, db=db, interfaces=True)["ingest"] == 4
    assert not differences(db, fresh_tables)


def test_entries_are_measured_as_they_are_read(folder, db, monkeypatch):
    change_stage(monkeypatch, "interfaces", work=None)
    assert build(folder, db=db, interfaces=True)["interfaces"] == 3
    shutil.copy(folder / "1hvr.pdb.gz", folder / "4e43.pdb.gz")
    assert build(folder, db=db, interfaces=True)["interfaces"] == 1
    areas = rows(db, "select list(area order by area) from interfaces where entry_id <> '1ubi' group by entry_id")
    assert areas[0] == areas[1]


def test_only_what_changed_is_read_and_scored(folder, db, tmp_path):
    (folder / "README").touch()
    assert build(folder, db=db)["score"] == 1
    cluster = rows(db, "select cluster_id from assemblies where entry_id = '1hvr'")
    shutil.copy(folder / "1hvr.pdb.gz", folder / "mine.pdb.gz")
    assert build(folder, db=db) == {"ingest": 1, "membership": 1, "score": 2, "link": 1, "complexes": 2, "states": 1}
    os.utime(folder / "1hvr.pdb.gz")
    assert build(folder, db=db) == {"ingest": 1}
    shutil.copy(folder / "4e43.pdb.gz", folder / "mine.pdb.gz")
    assert build(folder, db=db)["score"] == 2
    assert rows(db, "select qs_global from qs_scores where assembly_a = '4e43-1'") == [(1,)]
    assert rows(db, "select cluster_id from assemblies where entry_id = '1hvr'") == cluster
    build(folder, db=tmp_path / "fresh.duckdb")
    assert not differences(db, tables(tmp_path / "fresh.duckdb"))


@pytest.mark.parametrize("option", ["none", "prune", "alignments", "fewer files", "no interfaces"])
def test_a_build_with_nothing_to_do_leaves_the_file_alone(folder, db, tmp_path, option, sample_structure, caplog):
    (folder / "broken.pdb").symlink_to("nowhere")
    (folder / "cut.zip").write_bytes(b"PK")
    write_alignment(tmp_path / "msa/a.a3m", sample_structure("1hvr").chains[0].sequence, 0)
    build(folder, db=db, interfaces=True, alignments=tmp_path / "msa")
    before = db.stat()
    options = {"prune": option == "prune", "interfaces": option != "no interfaces"}
    options["alignments"] = tmp_path / "msa" if option == "alignments" else None
    with caplog.at_level("INFO", "qsdb"):
        assert build(folder / "1ubi.pdb.gz" if option == "fewer files" else folder, db=db, **options) == {}
    assert "is up to date" in caplog.text
    assert (db.stat().st_ino, db.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_scores_survive_a_change_of_cluster_id(folder, db):
    build(folder, db=db)
    before = rows(db, "select cluster_id from qs_scores")
    tagged = text_of(folder / "1hvr.pdb.gz").replace("CYS THR LEU ASN PHE\n", "CYS THR LEU ASN PHE HIS HIS\n")
    (folder / "tagged.pdb").write_text(
        tagged.replace("ILE GLY ALA THR LEU ASN PHE\n", "ILE GLY ALA THR LEU ASN PHE HIS\n")
    )
    assert build(folder, db=db)["score"] == 2
    assert rows(db, "select distinct cluster_id from qs_scores") != before


def test_a_new_method_redoes_its_stage_and_what_rests_on_it(folder, db, monkeypatch):
    build(folder, db=db)
    change_stage(monkeypatch, "score", version="next")
    assert build(folder, db=db) == {"score": 1, "link": 1}
    change_stage(monkeypatch, "ingest", version="next")
    assert build(folder / "1ubi.pdb.gz", db=db) == {"ingest": 1, "membership": 1, "complexes": 2, "states": 1}
    assert build(folder, db=db) == {"ingest": 2, "membership": 1, "score": 1, "link": 1, "complexes": 2, "states": 1}


def test_a_stage_that_is_switched_off_keeps_what_an_older_method_made(folder, db, monkeypatch):
    build(folder, db=db, interfaces=True)
    before = tables(db)
    change_stage(monkeypatch, "interfaces", version="next")
    assert build(folder, db=db) == {}
    assert build(folder, db=db, interfaces=True).keys() == {"interfaces", "classify", "recurrence", "verdicts"}
    assert not differences(db, before)


def test_a_new_classifier_costs_no_measuring_and_keeps_the_evidence(
    folder, db, tmp_path, monkeypatch, sample_structure
):
    write_alignment(tmp_path / "msa/a.a3m", sample_structure("1hvr").chains[0].sequence, 0)
    build(folder, db=db, interfaces=True, alignments=tmp_path / "msa")
    before = tables(db)
    model = shutil.copytree(interface.SHIPPED_MODEL, tmp_path / "model")
    pl.read_parquet(model / "trees.parquet").with_columns(pl.col("value") / 2).write_parquet(model / "trees.parquet")
    monkeypatch.setattr(interface, "SHIPPED_MODEL", model)
    assert build(folder, db=db, interfaces=True).keys() == {"model", "classify", "verdicts", "states"}
    changed = {"classifier_trees", "interface_scores", "best_assemblies", "doubtful_assemblies"}
    assert differences(db, before).keys() - {"states", "state_support", "complexes"} == changed
    assert before["interface_evolution"]


def test_evidence_goes_with_its_alignment(folder, db, tmp_path, sample_structure):
    for entry_id in ("1hvr", "1ubi"):
        write_alignment(tmp_path / f"msa/{entry_id}.a3m", sample_structure(entry_id).chains[0].sequence, 0)
    query = "select distinct entry_id from interfaces where evidence like '%fingerprint%' order by 1"
    build(folder, db=db, interfaces=True, alignments=tmp_path / "msa")
    assert rows(db, query) == [("1hvr",), ("1ubi",), ("4e43",)]
    (tmp_path / "msa/1hvr.a3m").unlink()
    build(folder, db=db, interfaces=True, alignments=tmp_path / "msa")
    assert rows(db, query) == [("1ubi",)]


def test_obsolete_entries_are_stored_and_change_nothing_else(folder, db, tmp_path):
    build(folder, db=db, interfaces=True)
    before = tables(db)
    header, rest = text_of(folder / "1hvr.pdb.gz").split("\n", 1)
    longer = rest.replace("ILE GLY ALA THR LEU ASN PHE\n", "ILE GLY ALA THR LEU ASN PHE HIS\n")
    for name in ("1aaa", "1aab"):
        (folder / f"{name}.pdb").write_text(f"{header}\nOBSLTE     31-JAN-94 1AAA      1HVR\n{longer}")
    build(folder, db=db, interfaces=True)
    assert rows(db, "select entry_id from entries where is_obsolete order by 1") == [("1aaa",), ("1aab",)]
    counted = {"clusters", "qs_scores", "linkage", "cluster_spreads", "interface_groups", "chain_families"}
    assert counted.isdisjoint(differences(db, before))
    for view in ("consensus", "doubtful_assemblies", "interface_recurrence"):
        assert rows(db, f"from {view} where entry_id = '1aaa'") == []
    sequence = rows(db, "select sequence from sequences join chains using (sequence_id) where entry_id = '1hvr'")[0][0]
    assert set(qsdb.templates(sequence, db=db)["entry_id"]) == {"1hvr", "4e43"}
    assert set(qsdb.search("1aaa", db=db)["entry_id"]) == {"1hvr", "4e43"}


def test_tiles_cover_a_cluster_once(folder, db, monkeypatch):
    monkeypatch.setattr(tiles, "_BLOCK", 4)
    for k in range(9):
        shutil.copy(folder / ("1hvr.pdb.gz", "4e43.pdb.gz")[k % 2], folder / f"copy{k}.pdb.gz")
    assert build(folder, db=db)["score"] == 55
    assert len(rows(db, "select distinct qs_global from qs_scores")) == 2


def test_a_wasteful_file_is_packed_again_whole(shared_folder, fresh_tables, db, monkeypatch):
    def stored_rows():
        return rows(db, "select estimated_size from duckdb_tables() where table_name = 'coordinates'")[0][0]

    def comments():
        return sorted(rows(db, "select table_name, column_name, comment from duckdb_columns() where not internal"))

    files = sorted(shared_folder.iterdir())
    build(files[:4], db=db)
    with monkeypatch.context() as patch:
        change_stage(patch, "ingest", version="next")
        build(files[1], db=db)
    before = comments()
    assert stored_rows() > len(rows(db, "from coordinates"))
    monkeypatch.setattr(workspace, "_SMALL_BYTES", 0)
    build(files[4:], db=db)
    assert stored_rows() == len(rows(db, "from coordinates"))
    build(files, db=db, interfaces=True)
    assert not differences(db, fresh_tables)
    assert comments() == before


def test_a_table_of_mostly_deleted_rows_is_packed_again(db):
    with workspace.Workspace(Request(db)) as work:
        work.job.connection.execute(
            "insert into qs_scores select 'c', i, i, 1, 1 from range(150000) t(i); checkpoint qsdb;"
            "delete from qs_scores where assembly_a::integer % 3 > 0"
        )
        work.publish()
    query = (
        "select estimated_size, (select count(*) from qs_scores) from duckdb_tables() where table_name = 'qs_scores'"
    )
    stored, living = qsdb.open(db).sql(query).row(0)
    assert living == 50_000 and stored < 60_000


def test_foreign_and_newer_files_are_left_alone(folder, db, sample_db):
    def foreign_database():
        duckdb.connect(db).execute("create table mine as select 1").close()

    def newer_database():
        shutil.copy(sample_db, db)
        duckdb.connect(db).execute("update qsdb_format set version = 99").close()

    for make, cause in (
        (lambda: db.write_text("thesis"), "not a qsdb"),
        (foreign_database, "not a qsdb"),
        (newer_database, "newer"),
    ):
        make()
        content = db.read_bytes()
        with pytest.raises(qsdb.DatabaseError, match=cause):
            build(folder, db=db)
        assert db.read_bytes() == content
        db.unlink()


def test_an_update_says_what_changed(folder, db, sample_file, caplog):
    build(folder, sample_file("6flr"), db=db)
    (folder / "1ubi.pdb.gz").unlink()
    shutil.copy(folder / "1hvr.pdb.gz", folder / "4e43.pdb.gz")
    with caplog.at_level("INFO", "qsdb"):
        build(folder, sample_file("3o21"), sample_file("1a8o"), db=db, prune=True)
    assert "Added 2 entries, revised 1 and removed 1: 1ubi" in caplog.text
    assert qsdb.open(db).changes().select("entry_id", "change", "novelty").rows() == [
        ("3o21", "added", "new quaternary structure"),
        ("1a8o", "added", "new proteins"),
        ("3o21", "added", "seen before"),
        ("4e43", "revised", "seen before"),
        ("1ubi", "removed", None),
    ]


def test_the_summary_tells_unread_files_from_unscored_chains(tmp_path, sample_file, caplog):
    (broken := tmp_path / "broken.pdb").write_text("no atoms")
    with caplog.at_level("INFO", "qsdb"):
        qsdb.build(sample_file("4e43"), broken, db=tmp_path / "a.duckdb", interfaces=False)
    assert "1 entry, 1 assembly, 1 sequence cluster, 0 scores" in caplog.text
    assert "1 file that was not read, 1 chain that is stored but not scored" in caplog.text
