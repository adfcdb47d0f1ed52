import json
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import duckdb
import pytest

import qsdb
from qsdb.structure.write import pdb_text, to_gemmi

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ask(cli, sample_db):
    def run(*arguments):
        done = cli(*arguments, "--db", sample_db, "--format", "json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run


def test_files_and_stored_assemblies_score_alike(ask, sample_file):
    [stored] = ask(
        "sql", "select qs_global, qs_best from qs_scores where assembly_a = '3o21-2' and assembly_b = '6flr-1'"
    )
    for pair in ((f"{sample_file('3o21')}:2", sample_file("6flr")), ("6FLR", "pdb_00003o21-2"), ("3o21:2", "6flr-1")):
        [row] = ask("score", *pair)
        assert {key: row[key] for key in stored} == stored
        assert len(row["mapping"].split()) == 2
    assert ask("score", "3o21:asu", "3o21")[0]["qs_global"] < 0.6


def test_score_says_what_it_leaves_out(cli, ask, sample_file):
    run = cli("score", sample_file("1bd2"), sample_file("3pwp"), "--proteins-only")
    assert "left out chain C (9 observed residues" in run.err
    for pair in ((sample_file("1bd2"), sample_file("1bd2")), ("1bd2", "1bd2")):
        assert "C:C" in ask("score", *pair, "--proteins-only", "--min-length", "5")[0]["mapping"]


def test_one_bad_model_does_not_cost_the_others(cli, sample_file, tmp_path):
    shutil.copy(sample_file("4e43"), tmp_path / "good.PDB.GZ")
    (tmp_path / "bad.cif").touch()
    run = cli("score", sample_file("1hvr"), tmp_path, "--proteins-only", "--format", "json")
    bad, good = json.loads(run.out)
    assert run.status == 1 and "empty" in bad["error"] and good["qs_global"] > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("score", "1hvr", "9zzz"), "no entry '9zzz'"),
        (("score", "1hvr", "missing.cif"), "no file missing.cif"),
        (("score", "1hvr-3", "4e43"), "1hvr has no assembly 3; it has: 1"),
        (("score", "1hvr", "1lzh"), "Cα trace"),
        (("score", "1hvr", __file__), "no polymer atoms"),
        (("show", "x'; drop table entries; --"), "no entry"),
        (("stats", "-t", "50"), "from 0 to 1"),
        (("sql", "selec 1"), "syntax error"),
        (("sql", "mine.sql"), "qsdb sql - < mine.sql"),
        (("templates", "enolase"), "is no file, UniProt accession or sequence"),
        (("sql", "select 'a'::integer"), "convert"),
        (("sql", "delete from entries"), "read-only"),
        (("sql", "copy entries to 'entries.csv'; select 1"), "read-only"),
    ],
)
def test_errors_are_one_line(cli, sample_db, arguments, cause):
    run = cli(*arguments, "--db", sample_db)
    assert run.status == 1 and not run.out
    assert cause in run.err and run.err.count("\n") == 1


def test_the_version(cli):
    assert cli("--version").out == f"qsdb {version('qsdb')}\n"


def test_a_long_list_of_changes_is_cut_only_in_a_table(cli, ask, sample_db, monkeypatch):
    monkeypatch.setattr("qsdb.cli.showing.SHOWN_CHANGES", 3)
    assert f"3 of {len(ask('changes'))} rows" in cli("changes", "--db", sample_db).out.splitlines()[5]


def test_the_best_assembly_can_be_scored_even_if_nobody_deposited_it(sample_db, tmp_path):
    assert qsdb.score("3o21:Best", "3o21-2", db=sample_db)["qs_global"].item() == 1
    db = shutil.copy(sample_db, tmp_path)
    with duckdb.connect(db) as connection:
        connection.execute("update judging.crystal_verdicts set assembly_id = null where entry_id = '3enl'")
    assert qsdb.score("3enl:best", "3enl-1", db=db)["qs_global"].item() > 0.999
    assert qsdb.classify("3enl:best", db=db)["interface_id"].to_list() == ["3enl:best-i1"]


def test_stats_show_and_check(ask):
    low, middle = ask("stats", "-t", "0", "-t", "0.5")
    assert (low["fraction"], middle["heterogeneous"], middle["sequence_clusters"]) == (0, 1, 4)
    assert [(row["assembly_id"], row["is_own"]) for row in ask("show", "6FLR")] == [("6flr-1", True), ("3o21-1", False)]
    assert [row["cluster_id"] for row in ask("show", "1lzh")] == [None, None]
    assert {row["faults"] for row in ask("check")} == {0}


def test_formats(cli, ask, sample_db, monkeypatch):
    monkeypatch.setenv("QSDB_DB", str(sample_db))
    query = "select '=1+1' as text, [1, 2] as list, -sum(2) as total, null as nothing, date '2020-01-02' as day"
    assert ask("sql", query) == [{"text": "=1+1", "list": [1, 2], "total": -2, "nothing": None, "day": "2020-01-02"}]
    assert cli("sql", query, "--format", "csv").out == 'text,list,total,nothing,day\n\'=1+1,"[1, 2]",-2,,2020-01-02\n'
    assert ask("sql", "from entries limit 0") == []
    assert ask("sql", "pivot (select oligomeric_state from assemblies) on oligomeric_state")[0]["mono"] == 3


def test_the_demo_keeps_out_of_a_users_database(cli, sample_file, tmp_path):
    qsdb.build(sample_file("1ubi"), db=tmp_path / "mine.duckdb", interfaces=False)
    assert "other entries" in cli("demo", "--db", tmp_path / "mine.duckdb").err


@pytest.mark.parametrize("command", ["--help", "stats"])
def test_light_commands_import_nothing_heavy(sample_db, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "qsdb", command]
    done = subprocess.run(arguments, cwd=sample_db.parent, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numba", "sklearn", "scipy", "matplotlib", "pandas"}


def test_a_dimer_saved_with_its_cell_is_not_doubled(cli, sample_structure, tmp_path):
    entry = sample_structure("3enl")
    cell = "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 42 21 2\n".format(*entry.crystal.cell)
    (tmp_path / "dimer.pdb").write_text(cell + pdb_text(to_gemmi(entry.chains, entry.assemblies[0], name="dimer")))
    run = cli("assemble", tmp_path / "dimer.pdb", "--format", "json")
    assert [row["stoichiometry"] for row in json.loads(run.out)] == ["A2"] and "symmetry mates" in run.err
