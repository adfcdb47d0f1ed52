"""A database of each format, built from 1hvr, 4e43 and 1ubi of the sample. Never rebuild a released one."""

import gzip
import shutil
from pathlib import Path

import duckdb
import pytest

import qsdb
from qsdb.sql import FORMAT_VERSION
from tests.building import differences, rows, tables, write_alignment

ENTRIES = ("1hvr", "4e43", "1ubi")
SHAPE = """
    select schema_name, table_name, column_name, data_type, is_nullable, column_default, comment
    from duckdb_columns() where not internal order by schema_name, table_name, column_index
"""


ONLY_FORMAT_1 = pytest.mark.parametrize("old", [1], indirect=True)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def old(request, tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress(Path(__file__).with_name(f"format-{request.param}.duckdb.gz").read_bytes()))
    return path


def test_it_answers_every_command_and_is_not_changed(old, tmp_path, sample_file, sample_structure, cli):
    content, sequence = old.read_bytes(), sample_structure("4e43").chains[0].sequence
    write_alignment(tmp_path / "a.a3m", sequence, 0)
    for arguments, expected in [
        (["check"], "stages_finished"),
        (["stats"], "0.500                  1              0"),
        (["show", "1ubi"], "1ubi-1"),
        (["changes"], "new proteins"),
        (["sql", "select round(p_biological, 2) from interfaces where interface_id = '1hvr-i1'"], "0.930"),
        (["score", "4e43", sample_file("4e43")], "1.000"),
        (["search", "1hvr"], "4e43-1"),
        (["templates", sequence], "most likely A2"),
        (["classify", "1hvr"], "1hvr-i1"),
        (["assemble", "1hvr"], "A2"),
        (["fingerprint", "1hvr", "--msa", tmp_path / "a.a3m"], "threshold"),
        (["export", tmp_path / "all", "--table", "all", "--fasta", "--mmcif", "--trees"], "entries.parquet"),
        (["export", tmp_path / "some", "--ids", "1ubi", "--split", "0.5", "--non-redundant"], "splits"),
        (["report", "-o", tmp_path / "all.html"], ""),
        (["report", "1hvr", "-o", tmp_path / "one.html"], ""),
    ]:
        run = cli(*arguments, "--db", old)
        assert run.status == 0 and expected in run.out, (arguments, run)
    assert old.read_bytes() == content


@pytest.mark.parametrize("old", [2], indirect=True)
def test_it_answers_about_proteins_and_states(old, tmp_path, cli):
    for arguments, expected in [
        (["show", "ubiquitin"], "1ubi-1"),
        (["states", "1hvr"], "dimer"),
        (["stats", "--by", "method"], "X-RAY"),
        (["view", "1hvr", "-o", tmp_path / "a.png"], ""),
    ]:
        run = cli(*arguments, "--db", old)
        assert run.status == 0 and expected in run.out, (arguments, run)


@ONLY_FORMAT_1
def test_a_protein_needs_a_build(old, cli):
    run = cli("show", "P0CG48", "--db", old)
    assert run.status == 1 and "`qsdb build` will add them" in run.err


def test_given_its_files_it_becomes_what_a_fresh_build_is(old, tmp_path, sample_file):
    (folder := tmp_path / "entries").mkdir()
    for entry_id in ENTRIES:
        shutil.copy(sample_file(entry_id), folder)
    qsdb.build(folder, db=old, jobs=1)
    qsdb.build(folder, db=tmp_path / "fresh.duckdb", jobs=1)
    assert not differences(old, tables(tmp_path / "fresh.duckdb"))
    assert rows(old, SHAPE) == rows(tmp_path / "fresh.duckdb", SHAPE)
    assert qsdb.build(folder, db=old).is_empty()


@ONLY_FORMAT_1
@pytest.mark.parametrize("interfaces", [True, False])
def test_without_them_it_keeps_its_entries_their_evidence_and_the_users_tables(old, sample_file, interfaces):
    duckdb.connect(old).execute("""
        create table notes as select '1ubi' as entry_id;
        create schema build; create table build.items as select 'mine' as text;
        create table Proteins (id varchar primary key); insert into Proteins values ('mine');
        create view ligands as select 1;
        create index by_id on entries (entry_id); create index by_interface on interface_scores (interface_id);
        insert into interface_evolution by name
        select '1hvr-i1' as interface_id, '1hvr' as entry_id, 'x' as alignments_hash,
            -0.3 as fingerprint_min, 'too shallow' as covariation_reason
    """).close()
    kept = [
        "select interface_id, area, p_biological > 0.5, evidence from interfaces where entry_id <> '1a8o' "
        "and interface_id like '%-i%' order by 1",
        "select assembly_a, assembly_b, qs_global from qs_scores",
        "select interface_id, group_id from interface_groups where entry_id <> '1a8o' order by 1",
        "from notes",
    ]
    before = [rows(old, query) for query in kept]
    qsdb.build(sample_file("1a8o"), db=old, jobs=1, interfaces=interfaces)
    assert [rows(old, query) for query in kept] == before and "fingerprint" in before[0][0][3]
    assert rows(old, "select version, count(*) from qsdb_format, entries group by 1") == [(FORMAT_VERSION, 4)]
    assert rows(old, "from build.items_user, proteins_user, ligands_user") == [("mine", "mine", 1)]
    assert rows(old, "select index_name from duckdb_indexes() order by 1") == [("by_id",), ("by_interface",)]


@pytest.mark.parametrize("old", [2], indirect=True)
def test_an_update_without_them_keeps_its_entries_and_states(old, sample_file):
    kept = "select assembly_id, state_id from assembly_states where entry_id <> '1a8o' order by 1"
    before = rows(old, kept)
    qsdb.build(sample_file("1a8o"), db=old, jobs=1)
    assert rows(old, kept) == before and len(before) == 3
    assert rows(old, "select count(*) from entries") == [(4,)]
