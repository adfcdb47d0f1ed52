import pytest

from benchmarks import kept


@pytest.mark.parametrize("name", ["qsdb/store/new.py", "qsdb/data/model.parquet", "sql/a/b.sql", "validation/aid.py"])
def test_any_source_counts(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True)
    digests = set()
    for text in ("one", "other"):
        (tmp_path / name).write_text(text)
        digests.add(kept.source_digest.__wrapped__(tmp_path))
    assert len(digests) == 2


def test_a_result_is_kept_until_the_source_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "SCRATCH", tmp_path)
    assert [kept.kept("name", lambda: 1), kept.kept("name", lambda: 2)] == [1, 1]
    monkeypatch.setattr(kept, "source_digest", lambda: "changed")
    assert kept.kept("name", lambda: 3) == 3
    assert len(list(tmp_path.rglob("*.pickle"))) == 1
