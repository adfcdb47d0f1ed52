"""Helpers of the build tests, importable by worker processes."""

import os
import signal
from collections import Counter
from pathlib import Path

import qsdb
from qsdb.ingest.reading import read_sources

SMALL = ("1a8o", "1hvr", "1lzh", "1ubi", "3jqh", "4e43", "3o21", "6flr")


def tables(path):
    """The sorted rows of every table but those that describe the last build."""
    with qsdb.open(path) as database:
        names = set(database.sql("from duckdb_tables()")["table_name"]) - {
            "build_changes",
            "build_stages",
            "qsdb_format",
        }
        return {name: sorted(map(repr, database.connection.table(name).fetchall())) for name in names}


def items(report):
    return dict(report.select("stage", "items").iter_rows())


def crash_on_ubiquitin(sources):
    if any("1ubi" in source.path for source in sources):
        os.kill(os.getpid(), signal.SIGKILL)
    return read_sources(sources)


def crash_once(sources):
    marker = Path(sources[0].path).with_name(".crashed")
    if any("3o21" in source.path for source in sources) and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return read_sources(sources)


def differences(path, expected):
    """The rows that are on one side only, cut short, by table."""
    found = tables(path)
    assert found.keys() == expected.keys()
    odd = {name: Counter(rows) for name, rows in found.items() if rows != expected[name]}
    for name, counts in odd.items():
        counts.subtract(expected[name])
    return {name: [(n, row[:300]) for row, n in counts.items() if n][:4] for name, counts in odd.items()}
