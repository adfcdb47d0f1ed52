"""A database of each released format, built from 1hvr, 4e43 and 1ubi of the sample. Never rebuild one."""

import gzip
from pathlib import Path

import pytest

import qsdb
from qsdb.sql import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_whole_and_can_be_updated(version, tmp_path, sample_file):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress(Path(__file__).with_name(f"format-{version}.duckdb.gz").read_bytes()))
    with qsdb.open(path) as database:
        assert database.check()["faults"].sum() == 0
        assert database.stats()["sequence_clusters"].item() == 1
        assert database.show("1ubi")["stoichiometry"].item() == "A"
        assert database.sql("select p_biological from interfaces where interface_id = '1hvr-i1'").item() > 0.5
        assert qsdb.score("4e43", sample_file("4e43"), db=database)["qs_global"].item() == 1
        sequence = database.sql("select max(sequence) from sequences where length(sequence) = 99").item()
        assert qsdb.templates(sequence, db=database)["stoichiometry"].to_list() == ["A2", "A2"]
    qsdb.build(sample_file("1a8o"), db=path)
    with qsdb.open(path) as database:
        assert database.check()["faults"].sum() == 0
        assert len(database.sql("from entries")) == 4
