import gzip
import os
import shutil

import duckdb
import pytest

import qsdb
import qsdb.ingest.entries
import qsdb.ingest.scores
import qsdb.ingest.workspace
from tests.building import differences, items, tables
from tests.synthetic import text_of


def build(*paths, db, **options):
    return items(qsdb.build(*paths, db=db, interfaces=False, jobs=1, **options))


def rows(db, query):
    with qsdb.open(db) as database:
        assert database.check()["faults"].sum() == 0
        return database.sql(query).rows()


def test_step_by_step_equals_fresh(shared_folder, fresh_tables, db):
    files = sorted(shared_folder.iterdir())
    build(files[1::2], db=db)
    assert items(qsdb.build(shared_folder, db=db))["ingest"] == 4
    assert not differences(db, fresh_tables)


def test_only_what_changed_is_read_and_scored(folder, db, tmp_path):
    (folder / "README").touch()
    assert build(folder, db=db)["score"] == 1
    cluster = rows(db, "select cluster_id from assemblies where entry_id = '1hvr'")
    assert build(folder, db=db) == {}
    shutil.copy(folder / "1hvr.pdb.gz", folder / "mine.pdb.gz")
    assert build(folder, db=db) == {"ingest": 1, "cluster": 0, "score": 2, "link": 1}
    os.utime(folder / "1hvr.pdb.gz")
    assert build(folder, db=db) == {"ingest": 1, "cluster": 0, "score": 0, "link": 0}
    shutil.copy(folder / "4e43.pdb.gz", folder / "mine.pdb.gz")
    assert build(folder, db=db)["score"] == 2
    assert rows(db, "select qs_global from qs_scores where assembly_a = '4e43-1'") == [(1,)]
    assert rows(db, "select cluster_id from assemblies where entry_id = '1hvr'") == cluster
    build(folder, db=tmp_path / "fresh.duckdb")
    assert not differences(db, tables(tmp_path / "fresh.duckdb"))


def test_scores_survive_a_change_of_cluster_id(folder, db, tmp_path):
    build(folder, db=db)
    before = rows(db, "select cluster_id from qs_scores")
    tagged = text_of(folder / "1hvr.pdb.gz").replace("CYS THR LEU ASN PHE\n", "CYS THR LEU ASN PHE HIS HIS\n")
    (folder / "tagged.pdb").write_text(
        tagged.replace("ILE GLY ALA THR LEU ASN PHE\n", "ILE GLY ALA THR LEU ASN PHE HIS\n")
    )
    assert build(folder, db=db)["score"] == 2
    assert rows(db, "select distinct cluster_id from qs_scores") != before


def test_entries_go_only_with_prune(folder, db, tmp_path, sample_file):
    build(folder, sample_file("1a8o"), db=db)
    (folder / "4e43.pdb.gz").unlink()
    build(folder, db=db)
    assert len(rows(db, "from entries")) == 4
    build(folder, db=db, prune=True)
    build(folder, sample_file("1a8o"), db=tmp_path / "fresh.duckdb")
    assert not differences(db, tables(tmp_path / "fresh.duckdb"))
    shutil.rmtree(folder)
    with pytest.raises(qsdb.InputError, match="nothing was pruned"):
        build(folder, db=db, prune=True)
    folder.mkdir()
    (folder / "README").touch()
    with pytest.raises(qsdb.InputError, match="nothing was pruned"):
        build(folder, db=db, prune=True)
    assert len(rows(db, "from entries")) == 3


def test_every_file_is_an_entry_or_skipped(folder, db, sample_file):
    (folder / "empty.pdb").touch()
    (folder / "notes.txt").write_text("notes")
    (folder / "words.cif").write_text("not a structure\n")
    (folder / "cut.cif.gz").write_bytes(sample_file("1a8o").read_bytes()[:2000])
    (folder / "broken.pdb").symlink_to("nowhere")
    (folder / "1ubi.cif").write_text("data_1ubi\n")  # claims the id first, and fails
    shutil.copy(folder / "4e43.pdb.gz", folder / "pdb1hvr.ent.gz")
    build(folder, db=db)
    reasons = dict(rows(db, "select parse_filename(source), reason from skipped where kind = 'file'"))
    expected = {"empty.pdb": "empty", "notes.txt": "name", "words.cif": "no polymer", "cut.cif.gz": "truncated"}
    expected |= {"broken.pdb": "cannot read", "1ubi.cif": "no atoms", "pdb1hvr.ent.gz": "taken by"}
    assert reasons.keys() == expected.keys()
    assert all(expected[name] in reason for name, reason in reasons.items())
    assert rows(db, "select entry_id from entries order by 1") == [("1hvr",), ("1ubi",), ("4e43",)]


def test_a_file_that_goes_bad_keeps_its_entry(folder, db):
    build(folder, db=db)
    (folder / "1hvr.pdb.gz").write_bytes(b"\x1f\x8b")
    build(folder, db=db, prune=True)
    assert len(rows(db, "from entries")) == 3
    assert len(rows(db, "from skipped where kind = 'file'")) == 1


def test_moved_files_keep_their_entries_and_others_do_not_replace_them(folder, db, tmp_path):
    build(folder, db=db)
    moved = folder.rename(tmp_path / "moved")
    (moved / "1ubi.pdb.gz").write_bytes(gzip.compress(text_of(moved / "1hvr.pdb.gz").encode()))
    assert build(moved, db=db)["score"] == 0
    assert rows(db, "select entry_id from entries where source not like '%/moved/%'") == [("1ubi",)]
    assert "--prune" in rows(db, "select reason from skipped where kind = 'file'")[0][0]
    assert build(moved, db=db, prune=True)["score"] == 2


def test_a_new_method_redoes_its_stage(folder, db, monkeypatch):
    build(folder, db=db)
    monkeypatch.setattr(qsdb.ingest.scores, "VERSION", "next")
    assert build(folder, db=db) == {"ingest": 0, "cluster": 0, "score": 1, "link": 1}
    monkeypatch.setattr(qsdb.ingest.entries, "VERSION", "next")
    assert build(folder, db=db) == {"ingest": 3, "cluster": 0, "score": 1, "link": 1}


def test_tiles_cover_a_family_once(folder, db, monkeypatch):
    monkeypatch.setattr(qsdb.ingest.scores, "_BLOCK", 4)
    for k in range(9):
        shutil.copy(folder / ("1hvr.pdb.gz", "4e43.pdb.gz")[k % 2], folder / f"copy{k}.pdb.gz")
    assert build(folder, db=db)["score"] == 55
    assert len(rows(db, "select distinct qs_global from qs_scores")) == 2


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


def test_a_users_own_table_survives(folder, db):
    build(folder, db=db)
    duckdb.connect(db).execute("create table notes as select '1ubi' as entry_id").close()
    (folder / "1ubi.pdb.gz").unlink()
    build(folder, db=db, prune=True)
    assert rows(db, "from notes") == [("1ubi",)]


def test_a_wasteful_file_is_packed_again_whole(shared_folder, fresh_tables, db, monkeypatch):
    def stored_rows():
        return rows(db, "select estimated_size from duckdb_tables() where table_name = 'coordinates'")[0][0]

    def comments():
        return sorted(rows(db, "select table_name, column_name, comment from duckdb_columns() where not internal"))

    files = sorted(shared_folder.iterdir())
    build(files[:4], db=db)
    duckdb.connect(db).execute("update sources set is_current = false where path like '%1hvr%'").close()
    build(files[:3], db=db)
    before = comments()
    assert stored_rows() > len(rows(db, "from coordinates"))
    monkeypatch.setattr(qsdb.ingest.workspace, "_SMALL_BYTES", 0)
    qsdb.build(shared_folder, db=db)
    assert stored_rows() == len(rows(db, "from coordinates"))
    assert not differences(db, fresh_tables)
    assert comments() == before


def test_an_update_says_what_changed(folder, db, sample_file):
    build(folder, sample_file("6flr"), db=db)
    (folder / "1ubi.pdb.gz").unlink()
    shutil.copy(folder / "1hvr.pdb.gz", folder / "4e43.pdb.gz")
    build(folder, sample_file("3o21"), sample_file("1a8o"), db=db, prune=True)
    assert qsdb.open(db).changes().select("entry_id", "change", "novelty").rows() == [
        ("3o21", "added", "new quaternary structure"),
        ("1a8o", "added", "new proteins"),
        ("3o21", "added", "seen before"),
        ("4e43", "revised", "seen before"),
        ("1ubi", "removed", None),
    ]
