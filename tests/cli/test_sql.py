import csv
import io
import json
import os
import re
import signal
import sys
import threading

import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.store.connection import Database

SLOW = "select sum(hash(range)) from range(10000000000)"


@pytest.fixture
def database(sample_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QSDB_DB", str(sample_db))
    return qsdb.open()


@pytest.mark.parametrize(
    "query",
    [
        "explain analyze copy (select 1) to 'x.csv'",
        "/* é */ ;EXPLAIN (ANALYZE, FORMAT json) copy entries to 'x.csv'",
        "explain analyze set threads = 1",
        "export database 'x'",
        "attach 'x.duckdb'",
        "explain analyze create temporary table t as select 1",
        "with a as (copy (select 1) to 'x.csv') select 1",
        "with a as(COPY/**/entries to 'x.csv')select 1",
        "with a as (select 1) insert into entries from entries",
        "with a as (delete from entries returning 1) from a",
        "with a as (copy entries to 'x.csv') pivot entries on method",
        "copy (pivot entries on method) to 'x.csv'",
        "create temporary table t as pivot entries on method",
        "call enable_logging(storage = 'file', storage_path = 'x')",
        """from system.main."Enable_Profiling" /* */ (save_location = 'x.json')""",
        "from query('with a as (copy entries to ''x.csv'') select 1')",
        "from json_execute_serialized_sql(json_serialize_sql('select 1'))",
        "pragma enable_profiling",
        "pragma profiling_output = 'x.json'",
        "pragma import_database('x')",
        "select 1; select 2",
    ],
)
def test_nothing_is_written_or_changed(database, tmp_path, query):
    for run in (database.sql, database.relation):
        with pytest.raises(qsdb.InputError, match="read-only"):
            run(query)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "select copy_index as copy, count(*) as update, max(copy) from assembly_chains group by all; -- copy",
        """select 'copy t to x', 'query(', 1 as "delete" where 1>=-1.5e0 and [1][1]::int<>2""",
        "explain analyze from entries",
        "explain (format json) (select 1)",
        "(select 1) union (select 2)",
        "describe entries",
        "summarize qs_scores",
        "show tables",
        "pragma table_info('entries')",
        "call pragma_version()",
        "pivot entries on method",
        "from entries join 'mine.csv' using (entry_id)",
    ],
)
def test_reading_is_allowed(database, tmp_path, query):
    (tmp_path / "mine.csv").write_text("entry_id,x\n1ubi,1\n")
    assert len(database.sql(query))


def test_every_table_function_of_duckdb_is_a_known_reader_or_refused(database):
    readers = (
        r"(duckdb|pragma|parquet|read|test|python|arrow)_\w+|json_(each|tree)|\w+_(scan|names)|generate_series|glob"
        r"|query_table|range|repeat(_row)?|sniff_csv|summary|unnest|which_secret"
    )
    names = database.sql("select distinct function_name from duckdb_functions() where function_type = 'table'")
    others = [name for name in names["function_name"] if not re.fullmatch(readers, name)]
    assert "enable_logging" in others
    for name in others:
        with pytest.raises(qsdb.InputError, match="read-only"):
            database.relation(f"from {name}()")


@pytest.mark.parametrize("format", ["table", "csv", "tsv", "json"])
def test_every_type_prints(cli, database, format):
    query = "select *, {'all': [t]} as nested, 1::variant as v, [null] as n from test_all_types() as t"
    run = cli("sql", query, "--format", format)
    assert run.status == 0 and "5881580-07-10" in run.out, run.err


def test_odd_values(cli, database):
    query = "select interval 3 day as i, {'b': '\\xAA'::blob, 'n': 1} as s, [date '20000-01-01'] as d, 1 as i"
    assert json.loads(cli("sql", query, "--format", "json").out) == [
        {"i": "3 days", "s": {"b": "\\xAA", "n": 1}, "d": ["20000-01-01"], "i_1": 1}
    ]
    _, row = csv.reader(io.StringIO(cli("sql", query, "--format", "csv").out))
    assert row[0] == "3 days" and json.loads(row[1])["b"] == "\\xAA"
    rows = database.sql("select interval 3 day as i, date '2020-01-01' as d, ? as p", [1.5])
    assert rows.dtypes == [pl.String, pl.Date, pl.Float64]
    assert len(database.sql("from test_all_types()")) == 3


def test_a_query_on_standard_input(cli, database, monkeypatch):
    for data, expected in ((b"\xef\xbb\xbf-- a\r\nselect 7\r\n;\r\n", "7"), (b"select '\xe9'", "not UTF-8")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        run = cli("sql", "-")
        assert expected in run.out + run.err


def test_ctrl_c_inside_a_statement(cli, database, monkeypatch):
    def run_and_interrupt(run):
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        return run(SLOW)

    database.connection.execute("set threads = 1")  # with more, DuckDB may finish a task before it looks
    assert len(database.sql("from entries")) == 22
    with pytest.raises(KeyboardInterrupt):
        run_and_interrupt(database.sql)
    assert run_and_interrupt(lambda query: cli("sql", query)).status == 130

    def own_statement(_):
        run_and_interrupt(lambda query: database.connection.sql(query).fetchall())

    monkeypatch.setattr(Database, "changes", own_statement)
    assert cli("changes") == (130, "", "")


def test_thresholds_of_any_kind(database):
    for given in (np.linspace(0, 1, 3), pl.Series([0.0, 0.5, 1]), (k / 2 for k in range(3))):
        assert database.stats(given)["threshold"].to_list() == [0, 0.5, 1]
    assert database.stats(np.float32(0.5)).equals(database.stats(np.array(0.5)))
    for wrong in ([], "half", None, np.ones((2, 2)), float("nan")):
        with pytest.raises(qsdb.InputError, match="from 0 to 1"):
            database.stats(wrong)


@pytest.mark.parametrize(
    "arguments",
    [("stats", "--db", "{}"), ("build", ".", "--db", "{}"), ("export", "{}"), ("sql", "from '{}'")],
)
def test_a_latin_1_name_is_refused_by_name(cli, database, tmp_path, arguments):
    run = cli(*(word.format(os.fsdecode(b"caf\xe9")) for word in arguments))
    assert run.status == 1 and "caf\\xe9" in run.err and "not UTF-8" in run.err
    assert not list(tmp_path.iterdir())


def test_a_query_may_start_with_a_comment(cli, sample_db):
    assert cli("sql", "-- is x=1?\nselect 42 as x", "--db", sample_db, "--format", "csv").out == "x\n42\n"
