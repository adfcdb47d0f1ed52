import shutil

import numpy as np
import pytest

import qsdb
from qsdb.evolution import search
from qsdb.evolution.evidence import FEATURES, Evidence
from qsdb.evolution.formats import write_a3m


def items(report):
    return report.filter(stage="evolution")["items"].sum()


def test_a_folder_fills_the_table_and_only_changes_are_redone(protease, sample_file, tmp_path):
    folder, db = tmp_path / "alignments", tmp_path / "db.duckdb"
    folder.mkdir()
    shutil.copy(protease.path, folder / "any name.a3m")
    (folder / "ragged.a3m").write_text(">a\nMKV\n>b\nMK")

    def build():
        return items(qsdb.build(map(sample_file, ["1hvr", "4e43", "1ubi"]), db=db, alignments=folder, jobs=1))

    count = build()
    with qsdb.open(db) as database:
        rows = database.sql("from interface_evolution order by interface_id")
        assert len(rows) == count and set(rows["entry_id"]) == {"1hvr", "4e43"}  # 4e43 is a mutant of the query
        expected = Evidence([protease.alignment]).signals(protease.burial)
        assert rows.select(FEATURES).row(0, named=True) == pytest.approx(expected.features)
        curve = database.sql("from fingerprints where interface_id = '1hvr-i1' order by threshold")
        assert np.allclose(curve["score"].to_numpy(), expected.fingerprint.score, atol=1e-6, equal_nan=True)
        assert "ragged" in database.sql("from alignment_files where query is null")["reason"].item()
        assert database.check()["faults"].sum() == 0
    assert build() == 0
    write_a3m(protease.alignment.select(np.arange(700) < 3), folder / "any name.a3m", overwrite=True)
    assert build() == count
    with qsdb.open(db) as database:
        rows = database.sql("from interface_evolution")
        assert len(rows) == count and rows["covarying_01"].is_null().all() and rows["fingerprint_min"].is_null().all()
        assert rows["covariation_reason"].str.contains("too shallow").all()


def test_a_sequence_database_is_searched_once(protease, sample_file, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MMSEQS_ROUNDS", 1)  # each costs seconds, however small the search
    db, sequences = tmp_path / "db.duckdb", tmp_path / "sequences.fasta"
    write_a3m(protease.alignment, sequences)
    assert items(qsdb.build(sample_file("1hvr"), db=db, sequence_db=sequences, jobs=1)) > 0
    with qsdb.open(db) as database:
        assert database.sql("select min(fingerprint_full) from interface_evolution").item() < -0.1
    assert len(list(tmp_path.glob("db.duckdb.alignments/*/*.a3m.gz"))) == 1
    monkeypatch.delattr(search, "batch_search")
    assert items(qsdb.build(sample_file("1hvr"), db=db, sequence_db=sequences, jobs=1)) == 0
