import gzip
import io
import tarfile
import zipfile

import pytest

from qsdb.errors import InputError
from qsdb.files import file_status, files_under, is_structure_file, read_bytes, read_raw, structure_files

ATOM = b"ATOM      5  CA  ARG A   1      38.127  14.684  15.695  1.00 60.03           C\n"
MEMBERS = {
    "fold/b.cif": b"data_b\n",
    "./fold/a.pdb.gz": gzip.compress(ATOM),
    "T1000TS001_1": b"PFRMAT TS\n" + ATOM,
    "README": b"ATOM records follow.\n",
    "__MACOSX/fold/b.cif": b"",
    "fold/._b.cif": b"",
    "../outside.cif": b"",
}


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["job.zip", "job.tar", "job.tar.gz"])
def test_an_archive_is_a_folder(tmp_path, name):
    archive = pack(tmp_path / name, MEMBERS)
    expected = [archive / member for member in ("fold/b.cif", "fold/a.pdb.gz", "T1000TS001_1", "README")]
    assert files_under(tmp_path) == files_under(archive) == expected
    assert structure_files(archive) == list(map(str, expected[:3]))
    assert files_under(archive / "fold") == expected[:2]
    assert files_under(expected[0]) == expected[:1]
    assert read_bytes(expected[1]) == ATOM
    assert file_status(expected[0]) == (7, archive.stat().st_mtime_ns)
    assert file_status(archive / "absent.cif") is None
    with pytest.raises(InputError, match="has no file absent.cif"):
        read_raw(archive / "absent.cif")
    with pytest.raises(InputError, match="over the limit"):
        read_raw(expected[0], limit=6)
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize("name", ["job.zip", "job.tar.gz"])
def test_a_damaged_archive_fails_when_read(tmp_path, name):
    archive = pack(tmp_path / name, MEMBERS)
    assert len(files_under(archive)) == 4
    archive.write_bytes(archive.read_bytes()[:-150])
    assert structure_files(tmp_path) == [str(archive)]
    with pytest.raises(InputError, match="damaged archive"):
        read_raw(archive)


def test_members_read_in_order_do_not_rewind(tmp_path, monkeypatch):
    archive = pack(tmp_path / "job.tar.gz", {f"{k}.pdb": ATOM * 200 + b"%d" % k for k in range(50, 0, -1)})
    members, rewinds, rewind = files_under(archive), [], gzip._GzipReader._rewind
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda reader: (rewinds.append(1), rewind(reader)))
    assert all(read_raw(member).endswith(member.stem.encode()) for member in members)
    assert len(rewinds) == 1


def test_content_tells_only_where_the_suffix_does_not(tmp_path):
    expected = {"H1143TS035_3": True, "model.000.01": True, "pose.gz": True, "model.pdb.bak": False, "run.log": False}
    for name, is_structure in expected.items():
        (tmp_path / name).write_bytes(gzip.compress(ATOM) if name.endswith(".gz") else ATOM)
        assert is_structure_file(tmp_path / name) == is_structure


def test_a_format_that_is_not_read_is_named(tmp_path, caplog):
    (tmp_path / "conf.gro").write_text("")
    assert structure_files(tmp_path) == []
    assert "gmx editconf" in caplog.text
