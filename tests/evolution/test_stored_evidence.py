import pytest

import qsdb


def test_a_stored_entry_is_judged_with_its_stored_evidence(protease, sample_file, tmp_path):
    source, db = sample_file("1hvr"), tmp_path / "db.duckdb"
    qsdb.build(source, db=db, alignments=protease.path.parent, jobs=1)
    with qsdb.open(db) as database:
        stored = database.sql("from interfaces").sort("interface_id")
    found = qsdb.classify("1hvr", sample_file("1ubi"), db=db).filter(source="1hvr").sort("interface_id")
    assert "covariation" in found["evidence"][0]
    assert found["evidence"].to_list() == stored["evidence"].to_list()
    assert found["p_biological"].to_list() == pytest.approx(stored["p_biological"].to_list(), abs=1e-6)
    confidence = qsdb.assemble("1hvr", db=db)["confidence"].item()
    assert confidence == pytest.approx(qsdb.assemble(source, msa=protease.path)["confidence"].item(), abs=1e-9)
    assert confidence != pytest.approx(qsdb.assemble(source)["confidence"].item(), abs=1e-9)
