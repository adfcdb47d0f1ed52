"""Helpers of the build tests, importable by worker processes."""

import os
import pickle
import signal
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

import qsdb
from qsdb.ingest import pipeline
from qsdb.sequence.alphabet import LETTERS

SMALL = ("1a8o", "1hvr", "1lzh", "1ubi", "3jqh", "4e43", "3o21", "6flr")


def tables(path):
    """The sorted rows of every table but those that describe builds."""
    with qsdb.open(path) as database:
        names = set(database.sql("from duckdb_tables() where schema_name = 'main'")["table_name"])
        names -= {"build_changes", "build_stages", "qsdb_format"}
        names |= {
            "best_assemblies",
            "doubtful_assemblies",
            "consensus",
            "disagreements",
            "interface_recurrence",
        }  # views of the build's own tables
        return {name: sorted(map(repr, database.connection.table(name).fetchall())) for name in names}


def differences(path, expected):
    """The rows that are on one side only, cut short, by table."""
    found = tables(path)
    assert found.keys() == expected.keys()
    odd = {name: Counter(rows) for name, rows in found.items() if rows != expected[name]}
    for name, counts in odd.items():
        counts.subtract(expected[name])
    return {name: [(n, row[:300]) for row, n in counts.items() if n][:4] for name, counts in odd.items()}


def items(report):
    """The stages that did something."""
    return {stage: count for stage, count in report.select("stage", "items").iter_rows() if count}


def rows(db, query):
    with qsdb.open(db) as database:
        assert [row for row in database.check().rows() if row[1]] == []
        return database.sql(query).rows()


def stage(name):
    return next(each for each in pipeline.STAGES if each.name == name)


def change_stage(monkeypatch, name, **changes):
    stages = [replace(each, **changes) if each.name == name else each for each in pipeline.STAGES]
    monkeypatch.setattr(pipeline, "STAGES", stages)


def crash_stage(monkeypatch, name, word, *, marker=None):
    """Kill each worker whose inputs mention `word`; only the first if there is a `marker` file to remember that."""
    change_stage(monkeypatch, name, work=partial(_crashing, stage(name).work, word, marker))


def _crashing(work, word, marker, inputs):
    if word.encode() in pickle.dumps(inputs) and not (marker and marker.exists()):
        if marker:
            marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return work(inputs)


def write_alignment(path, query, seed):
    """Forty random relatives of a sequence, enough for a fingerprint."""
    rng = np.random.default_rng(seed)
    rates = rng.random(len(query))
    sequences = [query]
    for distance in np.linspace(0.1, 0.9, 40):
        is_changed = rng.random(len(query)) < distance * rates
        sequences.append("".join(np.where(is_changed, rng.choice(list(LETTERS), len(query)), list(query))))
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f">s{k}\n{sequence}\n" for k, sequence in enumerate(sequences)))
