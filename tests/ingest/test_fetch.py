import gzip
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import qsdb
import qsdb.ingest.fetch.archive


class Server(ThreadingHTTPServer):
    """An archive in either layout. `faults` lists what goes wrong with the next requests for entries."""

    def __init__(self, layout):
        super().__init__(("127.0.0.1", 0), Handler)
        self.layout, self.url = layout, f"http://127.0.0.1:{self.server_port}"
        self.dates = {"1abc": "2020-01-01T00:00:00+00:00", "2xyz": "2021-01-01T00:00:00+00:00"}
        self.removed, self.faults, self.served, self.active, self.most_active = {}, [], [], [], 0
        self.missing_status = 404
        self.stale = {}  # the date of the revision that is served, where it is not that of the holdings
        self.last_modified = None

    def files(self):
        is_old = self.layout == "divided"
        root, prefix = ("/pub/pdb", "") if is_old else ("/pub/wwpdb/pdb", "pdb_0000")
        holdings = {"released_structures_last_modified_dates": self.dates, "all_removed_entries": self.removed}
        files = {
            f"{root}/holdings/{name}.json.gz": json.dumps(
                {(prefix + key).upper(): value for key, value in listed.items()}
            )
            for name, listed in holdings.items()
        }
        for key, date in self.dates.items():
            folder = (
                f"structures/divided/mmCIF/{key[1:3]}" if is_old else f"entries/{key[1:3]}/pdb_0000{key}/structures"
            )
            files[f"{root}/data/{folder}/{prefix}{key}.cif.gz"] = f"data_{key}\n# {self.stale.get(key, date)}\n"
        return files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, text = self.server, self.server.files().get(self.path)
        if text is None:
            return self.send_error(server.missing_status)
        body, fault = gzip.compress(text.encode(), mtime=0), None
        if self.path.endswith(".cif.gz"):
            server.served.append(self.path)
            fault = server.faults.pop(0) if server.faults else None
            server.active.append(self)
            server.most_active = max(server.most_active, len(server.active))
            time.sleep(0.01)
            server.active.remove(self)
        if isinstance(fault, int):
            return self.send_error(fault)
        if fault == "busy":
            self.send_response(429)
            self.send_header("Retry-After", "7")
            return self.end_headers()
        body = b"<html>Sign in</html>" if fault == "page" else body
        self.send_response(200)
        if server.last_modified:
            self.send_header("Last-Modified", server.last_modified)
        if fault != "silent cut":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[:-9] if fault in ("cut", "silent cut") else body)

    def log_message(self, *_):
        pass


@pytest.fixture(params=["divided", "entries"])
def server(request, monkeypatch):
    monkeypatch.setattr(qsdb.ingest.fetch.archive, "_BACKOFF", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with Server(request.param) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(server, folder, *ids, **options):
    return dict(qsdb.fetch(*ids, to=folder, base_url=server.url, **options).select("entry_id", "status").rows())


def test_by_id_and_list(server, tmp_path):
    (tmp_path / "ids.csv").write_text("PDB ID\r\npdb_00002XYZ\r\n")
    assert fetch(server, tmp_path, "1ABC", id_list=tmp_path / "ids.csv") == {"1abc": "new", "2xyz": "new"}
    assert gzip.decompress((tmp_path / "ab/1abc.cif.gz").read_bytes()).startswith(b"data_1abc")
    assert fetch(server, tmp_path, "1abc") == {"1abc": "present"}


def test_a_mirror_follows_the_holdings(server, tmp_path):
    server.dates["3old"] = server.dates["4own"] = server.dates["1abc"]
    fetch(server, tmp_path, all=True)
    server.dates = {"1abc": server.dates["1abc"], "2xyz": "2022-01-01T00:00:00+00:00", "5new": "2022-01-01T00:00:00Z"}
    server.removed, server.served = {"3old": {"superseded_by": "5NEW"}}, []
    assert fetch(server, tmp_path, all=True) == {
        "1abc": "present",
        "2xyz": "revised",
        "3old": "obsolete",
        "5new": "new",
    }
    assert len(server.served) == 2
    kept = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.gz"))
    assert kept == [".obsolete/3old.cif.gz", "ab/1abc.cif.gz", "ne/5new.cif.gz", "ow/4own.cif.gz", "xy/2xyz.cif.gz"]


def test_passing_faults_are_retried(server, tmp_path):
    server.faults = [503, 429, "cut", "silent cut", "page"]
    assert fetch(server, tmp_path, "1abc", retries=5) == {"1abc": "new"}
    assert len(server.served) == 6


def test_a_failure_leaves_the_old_file_and_no_part(server, tmp_path):
    fetch(server, tmp_path, "1abc")
    before = (tmp_path / "ab/1abc.cif.gz").read_bytes()
    server.faults = ["silent cut"] * 4
    assert fetch(server, tmp_path, "1abc", "2xyz", retries=1) == {"1abc": "failed", "2xyz": "failed"}
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [before]


def test_concurrency_is_bounded(server, tmp_path):
    server.dates = {f"1a{k:02}": "2020-01-01T00:00:00Z" for k in range(20)}
    assert len(fetch(server, tmp_path, all=True, connections=3)) == 20
    assert server.most_active <= 3


def test_the_command_names_causes(server, tmp_path, cli):
    server.removed = {"3old": {"superseded_by": ["1ABC", "2XYZ"]}}
    for words, cause in (
        (["3old"], "superseded by 1abc, 2xyz"),
        (["9zzz"], "has no 9zzz.cif.gz; it is not released, or is an integrative entry"),
        (["../x"], "not a PDB id"),
        ([], "--all"),
    ):
        run = cli("fetch", *words, "--to", tmp_path, "--base-url", server.url)
        assert run.status == 1 and cause in run.err


def test_retries_are_counted_over_every_kind_of_fault(server, tmp_path):
    server.faults = [503, "cut", 503, "page"]
    assert fetch(server, tmp_path, "1abc", retries=3) == {"1abc": "failed"}
    assert len(server.served) == 4


def test_the_wait_that_the_server_asks_for_is_kept(server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.faults = ["busy"]
    assert fetch(server, tmp_path, "1abc") == {"1abc": "new"}
    assert 7 in waits


def test_a_revision_arrives_after_the_server_has_caught_up(server, tmp_path):
    fetch(server, tmp_path, all=True)
    server.stale = dict(server.dates)
    server.dates["1abc"] = "2020-01-02T00:00:00Z"
    for _ in range(2):
        assert fetch(server, tmp_path, all=True) == {"1abc": "behind", "2xyz": "present"}
    server.stale = {}
    assert fetch(server, tmp_path, all=True) == {"1abc": "revised", "2xyz": "present"}


def test_a_first_download_from_a_lagging_server(server, tmp_path):
    server.stale = {"2xyz": "2019"}
    server.last_modified = "Fri, 27 Dec 2019 00:00:00 GMT"
    for other in ("new", "present"):
        assert fetch(server, tmp_path, all=True) == {"1abc": other, "2xyz": "behind"}
    assert (tmp_path / "xy/2xyz.cif.gz").stat().st_size
    server.stale = {}
    server.last_modified = "Fri, 01 Jan 2021 00:00:00 GMT"
    assert fetch(server, tmp_path, all=True)["2xyz"] == "revised"


def test_a_copy_with_the_servers_own_date_is_adopted(server, tmp_path):
    fetch(server, tmp_path, "1abc")
    server.last_modified = "Fri, 27 Dec 2019 00:00:00 GMT"
    os.utime(tmp_path / "ab/1abc.cif.gz", (1577404800, 1577404800))
    assert fetch(server, tmp_path, all=True)["1abc"] == "present"


@pytest.mark.parametrize("content", [b"", bytes(40)])
def test_a_file_that_lost_its_content_is_fetched_again(server, tmp_path, content):
    fetch(server, tmp_path, all=True)
    path = tmp_path / "ab/1abc.cif.gz"
    whole, date = path.read_bytes(), path.stat().st_mtime
    path.write_bytes(content)
    os.utime(path, (date, date))
    assert fetch(server, tmp_path, all=True)["1abc"] == "new" and path.read_bytes() == whole


def test_a_server_that_forbids_what_it_lacks(server, tmp_path):
    server.missing_status = 403
    assert fetch(server, tmp_path, all=True) == {"1abc": "new", "2xyz": "new"}
    assert "403" in qsdb.fetch("9zzz", to=tmp_path, base_url=server.url)["detail"].item()


@pytest.mark.parametrize("record", [None, [], {"superseded_by": None}, {"superseded_by": [None]}])
def test_null_records_in_the_holdings(server, tmp_path, record):
    fetch(server, tmp_path, all=True)
    server.dates = {"2xyz": None}
    server.removed = {"1abc": record}
    assert fetch(server, tmp_path, all=True) == {"1abc": "obsolete", "2xyz": "revised"}
