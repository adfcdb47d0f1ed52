"""The explorer answers only its own user, and copes with what is typed, uploaded or rebuilt."""

import gzip
import io
import shutil
import socket
import threading

import duckdb
import pytest

import qsdb
from qsdb.store.proteins import is_protein
from qsdb.store.templates import load_library
from qsdb.web import jobs, uploads, warming
from qsdb.web.site import site
from tests.synthetic import text_of

MARKUP = "<b>'bold' & \"brave\"</b>"


def test_only_its_own_names_are_answered(explorer, explore, sample_db):
    refusal = explorer.client.get("/", headers={"Host": "example.org"})
    assert refusal.status_code == 400 and "--allow-host" in refusal.text
    assert explorer.client.get("/", headers={"Host": "127.0.0.1:8000"}).status_code == 200
    assert explore(sample_db, hosts=["lab"]).client.get("/", headers={"Host": "lab:8000"}).status_code == 200


def test_another_site_cannot_upload(explorer):
    data = {"file": (io.BytesIO(b"ATOM"), "x.pdb")}
    assert explorer.client.post("/upload", data=data, headers={"Origin": "http://example.org"}).status_code == 403


@pytest.mark.parametrize(
    "address",
    ["/search?q={}", "/entry/{}", "/protein/{}", "/database?organism={}", "/database?threshold={}", "/compare?a={}"],
)
def test_typed_text_stays_text(explorer, address):
    page = explorer.page(address.format(MARKUP.replace("&", "%26")))
    assert page.status in (400, 404) and "<b>" in page.text and "b" not in page.tags


def test_an_entry_of_any_name_has_working_links(explore, sample_file, tmp_path):
    lines = [line for line in text_of(sample_file("1hvr")).splitlines() if line.startswith("ATOM")]
    (tmp_path / "my <b>model #1 & 50%?.pdb").write_text("\n".join(lines))
    qsdb.build(tmp_path, db=(db := tmp_path / "qsdb.duckdb"), jobs=1)
    explorer, entry_id = explore(db), qsdb.open(db).sql("select entry_id from entries").item()
    page = explorer.page("/search", q=entry_id)
    assert "<b>" in entry_id and entry_id in page.text and "b" not in page.tags
    assert {explorer.get(link).status_code for link in page.links} == {200}


def test_the_name_of_a_file_is_not_read_as_one(explorer, tmp_path, sample_file):
    fasta = tmp_path / "query.fasta"
    fasta.write_text(">private\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG\n")
    assert explorer.page("/sequence", q=fasta).status == 400
    assert explorer.page("/compare", a=sample_file("1hvr"), b="4e43-1").status == 400


def test_an_uploads_title_and_name_stay_text(explorer, sample_file):
    lines = [line for line in text_of(sample_file("1ubi")).splitlines() if not line.startswith("TITLE")]
    text = "\n".join([lines[0], f"TITLE     {MARKUP}", *lines[1:]])
    page = explorer.upload(io.BytesIO(text.encode()), "../my <b>model.pdb")
    assert page.status == 200 and MARKUP in page.text and "b" not in page.tags and "my_bmodel.pdb" in page.text


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "empty.pdb", "empty.pdb is empty"),
        (b"Dear all,\n", "letter.pdb", "letter.pdb"),
        (gzip.compress(b"ATOM" * 1000)[:-9], "cut.pdb.gz", "truncated"),
        (b"PK", "models.zip", "upload one structure"),
        (gzip.compress(b" " * 20_000), "large.pdb.gz", "limit"),
    ],
)
def test_a_bad_upload_is_explained_by_its_own_name(explorer, monkeypatch, content, name, message):
    monkeypatch.setattr(uploads, "MAX_UNPACKED_BYTES", 10_000)
    page = explorer.upload(io.BytesIO(content), name)
    assert page.status == 400 and message in page.text and "given/" not in page.text


def test_uploads_are_limited_in_size_and_number(explore, sample_db, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS", 2)
    explorer = explore(sample_db)
    page = explorer.upload(io.BytesIO(bytes(uploads.MAX_UPLOAD_BYTES + 1)), "large.pdb")
    assert page.status == 413 and "50 MB" in page.text
    addresses = [explorer.upload(io.BytesIO(b"x"), f"{number}.pdb").address for number in range(3)]
    assert ["Upload this one again" in explorer.page(each).text for each in addresses] == [True, False, False]


def test_long_work_shows_its_progress(explore, sample_db, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.05)
    explorer, has_begun, may_end = explore(sample_db), threading.Event(), threading.Event()

    def work(job):
        job.steps.append("Thinking")
        has_begun.set()
        return may_end.wait(30) and "Thought"

    explorer.app.add_url_rule("/slow", "slow", lambda: site().jobs.finished("key", "A long task", work).result)
    explorer.client.get("/slow")
    has_begun.wait(30)
    waiting = explorer.client.get("/slow")
    assert waiting.status_code == 202 and "Thinking" in waiting.text and waiting.headers["Refresh"]
    assert "Waiting for 1 other job" in explorer.client.get("/database").text
    may_end.set()
    assert explorer.get("/slow").text == "Thought"


def test_it_sees_a_new_build_and_never_writes(explore, sample_file, tmp_path):
    db = tmp_path / "qsdb.duckdb"
    qsdb.build(sample_file("1ubi"), db=db, jobs=1, interfaces=False)
    explorer, before = explore(db), db.read_bytes()
    assert [explorer.page(each).status for each in ("/", "/database", "/entry/1ubi")] == [200, 200, 200]
    assert explorer.page("/entry/1hvr").status == 404
    kept = {"If-None-Match": explorer.get("/picture/1ubi").headers["ETag"]}
    assert explorer.client.get("/picture/1ubi", headers=kept).status_code == 304
    assert db.read_bytes() == before
    qsdb.build(sample_file("1ubi"), sample_file("1hvr"), db=db, jobs=1, interfaces=False)
    assert explorer.page("/entry/1hvr").status == 200
    assert explorer.client.get("/picture/1ubi", headers=kept).status_code == 200
    db.unlink()
    assert "qsdb build" in explorer.page("/").text


def test_a_search_is_loaded_before_it_is_asked_for(explore, sample_db, monkeypatch):
    own, is_ready, warm = explore(sample_db).app.extensions["qsdb"], threading.Event(), warming.warm
    monkeypatch.setattr(warming, "warm", lambda database: (warm(database), is_ready.set()))
    with warming.kept_warm(own):
        assert is_ready.wait(300)
    opened = own.open()[1]
    monkeypatch.setattr("qsdb.sql.text", None)  # no query can run
    assert len(load_library(opened).sequences) and is_protein(opened, "enolase")


def test_a_database_without_atoms_or_a_model_still_has_its_pages(explore, sample_db, tmp_path):
    shutil.copy(sample_db, db := tmp_path / "bare.duckdb")
    with duckdb.connect(db) as connection:
        connection.execute("delete from coordinates; delete from classifier_trees")
    explorer = explore(db)
    assert [explorer.page(each).status for each in ("/entry/1hvr", "/protein/1hvr")] == [200, 200]
    assert "No atoms" in explorer.get("/picture/1hvr-1").text
    scene = explorer.client.get("/scene/1hvr-1", headers={"Accept": "application/json"})
    assert "no atoms of 1hvr-1" in scene.json["error"]
    assert "no atoms" in explorer.page("/compare", a="1hvr-1", b="4e43-1").text


def test_a_light_copy_shows_beads_and_says_what_it_lacks(explore, sample_db, tmp_path):
    explorer = explore(qsdb.light(tmp_path / "light.duckdb", db=sample_db))
    assert "Probability" in explorer.page("/entry/1hvr-i1").text
    scene = explorer.get("/scene/1hvr-1", on="4e43-1").json
    assert "spacefill" in str(scene["tree"]) and scene["models"][0].count("\nATOM ") > 190
    assert "light copy" in explorer.page("/coordinates/1hvr-1").text


def test_the_command_explains_what_stops_it(cli, sample_db, tmp_path):
    assert "qsdb demo" in cli("serve", "--db", tmp_path / "absent.duckdb").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli("serve", "--port", taken.getsockname()[1], "--db", sample_db).err


def test_a_missing_extra_is_named_with_its_versions(monkeypatch, cli):
    monkeypatch.setattr("qsdb.web.server.find_spec", lambda name: name != "ipymolstar")
    run = cli("serve")
    assert run.status == 1 and run.err.strip().endswith("pip install ipymolstar==0.1.0")
