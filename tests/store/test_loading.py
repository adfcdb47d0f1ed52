from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

import qsdb
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against
from qsdb.store.loading import load_graphs, load_structures


def assert_same(found, expected):
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        assert found.dtype == expected.dtype and np.array_equal(found, expected)
    else:
        assert found == expected


@pytest.mark.parametrize("entry_id", ["1bd2", "1lzh", "3nap", "7ddo", "4e43", "1a8o", "4zmj"])
def test_a_stored_entry_is_what_its_file_gave(sample_db, sample_structure, entry_id):
    stored = load_structures(qsdb.open(sample_db).connection, [entry_id])[entry_id]
    assert_same(stored, replace(sample_structure(entry_id), identity=None))


@pytest.mark.parametrize("entry_id", ["3kpr", "3nap", "1ubi"])
def test_a_stored_graph_is_the_files(sample_db, sample_structure, entry_id):
    entry = sample_structure(entry_id)
    stored = load_graphs(qsdb.open(sample_db).connection, [f"{entry_id}-1", "1lzh-1"])
    assert list(stored) == [f"{entry_id}-1"]
    assert score_against(assembly_graph(entry.chains, entry.assemblies[0]), list(stored.values()))[0].qs_global == 1
