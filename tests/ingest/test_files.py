"""Which files become which entries, as they come, move and go."""

import gzip
import os
import shutil
import tarfile
import zipfile

import pytest

import qsdb
from tests.building import differences, items, rows, tables
from tests.synthetic import text_of

pytestmark = pytest.mark.usefixtures("quick")


def build(*paths, db, **options):
    return items(qsdb.build(*paths, db=db, interfaces=False, jobs=1, **options))


def ids(db):
    return [entry_id for (entry_id,) in rows(db, "select entry_id from entries order by 1")]


def reasons(db):
    return dict(rows(db, "select parse_filename(source), reason from skipped where kind = 'file'"))


def assert_equals_fresh(db, *paths):
    fresh = db.with_name("fresh.duckdb")
    fresh.unlink(missing_ok=True)
    build(*paths, db=fresh)
    assert not differences(db, tables(fresh))


def put(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, path)


@pytest.fixture
def mirror(tmp_path, sample_file):
    """Twelve entries in the divided layout: ten in the folder aa, and two in bb."""
    for entry_id in [*(f"1aa{k}" for k in range(10)), "1bb0", "1bb1"]:
        put(sample_file("1ubi"), tmp_path / "mirror" / entry_id[1:3] / f"{entry_id}.pdb.gz")
    return tmp_path / "mirror"


def test_every_file_is_an_entry_or_skipped(folder, db, sample_file):
    (folder / "empty.pdb").touch()
    (folder / "notes.txt").write_text("notes")
    (folder / "box.gro").write_text("water\n")
    (folder / "words.cif").write_text("not a structure\n")
    (folder / "cut.cif.gz").write_bytes(sample_file("1a8o").read_bytes()[:2000])
    (folder / "broken.pdb").symlink_to("nowhere")
    (folder / "1ubi.cif").write_text("data_1ubi\n")  # claims the id first, and fails
    shutil.copy(folder / "4e43.pdb.gz", folder / "pdb1hvr.ent.gz")
    build(folder, db=db)
    expected = {"empty.pdb": "empty", "notes.txt": "name", "words.cif": "no polymer", "cut.cif.gz": "truncated"}
    expected |= {"broken.pdb": "link", "1ubi.cif": "no atoms", "pdb1hvr.ent.gz": "taken by", "box.gro": "gmx"}
    assert reasons(db).keys() == expected.keys()
    assert all(expected[name] in reason for name, reason in reasons(db).items())
    assert ids(db) == ["1hvr", "1ubi", "4e43"]
    for name in expected:
        (folder / name).unlink()
    build(folder, db=db)
    assert_equals_fresh(db, folder)


def test_a_build_that_stores_nothing_fails(tmp_path, db, sample_file):
    (folder := tmp_path / "junk").mkdir()
    (folder / "1abc.cif").write_text("data_1abc\n")
    with pytest.raises(qsdb.InputError, match=r"nothing was stored.*1abc\.cif: it has no atoms"):
        build(folder, db=db)
    assert not db.exists() and not list(tmp_path.glob(".*.work"))
    build(sample_file("1ubi"), db=db)
    with pytest.raises(qsdb.InputError, match="nothing was stored"):
        build(folder, db=db)


def test_a_database_needs_no_protein(db, sample_file):
    qsdb.build(sample_file("1lzh"), db=db)
    assert rows(db, "select distinct composition like '%trace%', cluster_id from assemblies") == [(True, None)]


def test_a_file_that_goes_bad_keeps_its_entry(folder, db):
    build(folder, db=db)
    (folder / "1hvr.pdb.gz").write_bytes(b"\x1f\x8b")
    build(folder, db=db, prune=True)
    assert len(ids(db)) == 3 and list(reasons(db)) == ["1hvr.pdb.gz"]


def test_another_file_with_a_stored_pdb_id_does_not_replace_it(folder, db, tmp_path):
    build(folder, db=db)
    before = rows(db, "from entries")
    mine = put(folder / "4e43.pdb.gz", tmp_path / "mine/1hvr.pdb.gz")
    build(folder / "1ubi.pdb.gz", mine.parent, db=db)
    assert "taken by" in reasons(db)["1hvr.pdb.gz"]
    (folder / "1hvr.pdb.gz").unlink()
    build(folder / "1ubi.pdb.gz", mine.parent, db=db)
    assert "--prune" in reasons(db)["1hvr.pdb.gz"] and rows(db, "from entries") == before
    build(folder, mine.parent, db=db, prune=True)
    assert_equals_fresh(db, folder, mine.parent)


def test_the_latest_version_of_an_entry_is_read(tmp_path, db, sample_file):
    old = tmp_path / "versioned/a8/pdb_00001a8o/pdb_00001a8o_xyz_v1-9.cif.gz"
    put(sample_file("1a8o"), old)
    put(sample_file("3jqh"), tmp_path / "versioned/jq/pdb_00003jqh/pdb_00003jqh_xyz-enrich.cif.gz")
    build(tmp_path / "versioned", db=db)
    assert ids(db) == ["1a8o", "3jqh"]
    for name in ("v1-10", "v2-0"):
        old.with_name(f"pdb_00001a8o_xyz_{name}.cif").write_text(text_of(sample_file("1a8o")) + f"# {name}\n")
        build(tmp_path / "versioned", db=db)
        assert name in rows(db, "select source from entries where entry_id = '1a8o'")[0][0]
        old.unlink(missing_ok=True)


def test_namesakes_in_several_folders_are_all_entries(tmp_path, db, sample_file):
    first = put(sample_file("1a8o"), tmp_path / "runs/a/seed-1/model.cif.gz")
    build(tmp_path / "runs", db=db)
    assert ids(db) == ["model"]
    put(sample_file("3jqh"), tmp_path / "runs/a/seed-2/model.cif.gz")
    put(sample_file("3jqh"), tmp_path / "runs/b/seed-2/model.cif.gz")
    put(sample_file("1ubi"), first.with_name("model.pdb.gz"))
    build(tmp_path / "runs", db=db)
    assert ids(db) == ["a_seed-2_model", "b_seed-2_model", "seed-1_model"]
    assert "taken by" in reasons(db)["model.pdb.gz"]
    assert_equals_fresh(db, tmp_path / "runs")
    assert build(first.parent, db=db) == {}


def test_a_namesake_given_later_replaces_nothing(tmp_path, db, sample_file):
    build(put(sample_file("1a8o"), tmp_path / "a/model.cif.gz").parent, db=db)
    build(put(sample_file("3jqh"), tmp_path / "b/model.cif.gz").parent, db=db, prune=True)
    assert ids(db) == ["b_model", "model"]


def test_archives_and_odd_names_are_read(folder, db, tmp_path):
    (packed := tmp_path / "packed").mkdir()
    with zipfile.ZipFile(packed / "a.zip", "w") as archive:
        archive.write(folder / "1hvr.pdb.gz", "fold/model_0.pdb.gz")
    with tarfile.open(packed / "b.tar.gz", "w:gz") as archive:
        archive.add(folder / "4e43.pdb.gz", "4e43.pdb.gz")
    (packed / "T1000TS001_1").write_text(text_of(folder / "1ubi.pdb.gz"))
    shutil.copy(folder / "1ubi.pdb.gz", packed / os.fsdecode(b"prot\xe9ine.pdb.gz"))
    build(packed, db=db)
    assert ids(db) == ["4e43", "T1000TS001_1", "model_0", "prot\\xe9ine"]
    assert build(packed, db=db, prune=True) == build(packed / "a.zip", db=db, prune=True) == {}
    (packed / "a.zip").write_bytes(b"PK")
    with pytest.raises(qsdb.InputError, match="damaged archive"):
        build(packed, db=db, prune=True)


def test_entries_go_only_with_prune_and_only_from_the_folders_given(folder, db, sample_file):
    build(folder, sample_file("1a8o"), db=db)
    (folder / "4e43.pdb.gz").unlink()
    build(folder, db=db)
    assert len(ids(db)) == 4
    build(folder, db=db, prune=True)
    assert_equals_fresh(db, folder, sample_file("1a8o"))


@pytest.mark.parametrize("accident", ["no folder", "empty folder", "empty subfolder", "dangling link", "small link"])
def test_a_mass_removal_must_be_confirmed(mirror, db, accident):
    build(mirror, db=db)
    lost = {"no folder": mirror, "empty folder": mirror, "small link": mirror / "bb"}.get(accident, mirror / "aa")
    shutil.rmtree(lost)
    if "empty" in accident:
        lost.mkdir()
    elif "link" in accident:
        lost.symlink_to("/no/such/disk")
    with pytest.raises(qsdb.InputError, match="nothing was pruned"):
        build(mirror, db=db, prune=True)
    assert len(ids(db)) == 12
    if lost != mirror:
        count = 2 if lost.name == "bb" else 10
        with pytest.raises(qsdb.InputError, match=f"add --max-removed {count}"):
            build(mirror, db=db, prune=True, max_removed=count - 1)
        build(mirror, db=db, prune=True, max_removed=count)
        assert len(ids(db)) == 12 - count


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("is_pruned_later", [False, True])
def test_a_moved_mirror_brings_its_revisions_and_its_losses(mirror, db, tmp_path, sample_file, move, is_pruned_later):
    own = put(sample_file("1a8o"), tmp_path / "own/mine.cif.gz")
    build(mirror, own, db=db)
    move(mirror, moved := tmp_path / "disk/mirror")
    (moved / "bb/1bb0.pdb.gz").unlink()
    shutil.copy(sample_file("1hvr"), moved / "aa/1aa3.pdb.gz")
    if is_pruned_later:
        build(moved, db=db)
        assert len(ids(db)) == 13 and qsdb.open(db).changes()["entry_id"].to_list() == ["1aa3"]
        assert build(moved, db=db) == {}
    build(moved, db=db, prune=True)
    assert_equals_fresh(db, moved, own)


def test_a_mirror_downloaded_anew_in_another_layout_takes_over_with_prune(mirror, db, tmp_path):
    build(mirror, db=db)
    for file in mirror.glob("*/*"):
        long_id = f"pdb_0000{file.name[:4]}"
        path = put(file, tmp_path / "new" / file.parent.name / long_id / "structures" / f"{long_id}.pdb.gz")
        path.write_bytes(gzip.compress(text_of(file).encode(), 1))
    build(tmp_path / "new", db=db, prune=True)
    assert_equals_fresh(db, tmp_path / "new")


def test_a_copy_of_a_few_files_is_no_move_but_one_file_can_move(mirror, db, tmp_path):
    build(mirror, db=db)
    put(mirror / "aa/1aa0.pdb.gz", tmp_path / "few/1aa0.pdb.gz")
    shutil.move(mirror / "aa/1aa1.pdb.gz", tmp_path / "few")
    build(tmp_path / "few", db=db, prune=True)
    assert rows(db, "select entry_id from entries where source like '%/few/%'") == [("1aa1",)]
    assert len(ids(db)) == 12 and list(reasons(db)) == ["1aa0.pdb.gz"]
