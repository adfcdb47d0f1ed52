"""Complexes, states and factors of the archive and the varied entries together."""

import json
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import whole_db
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.ingest.stages.states.factors import FACTORS

# Model-labelled: a language model read each complex's entries (titles, methods, ligands, constructs and mutations).
READINGS = Path(__file__).with_name("states_read.tsv")


@pytest.fixture(scope="module")
def database():
    logging.getLogger("qsdb").setLevel(logging.ERROR)
    return qsdb.open(whole_db())


def supported(database, entry_id):
    return database.states(entry_id).filter("is_supported")


def state_of(database, entry_id):
    return database.sql("select state_id from state_support where entry_id = ?", [entry_id]).item()


def factors(database, state_id):
    return set(database.sql("select factor from state_factors where state_id = ? and is_present", [state_id])["factor"])


@pytest.mark.parametrize("entry_id", ["1a2w", "1cdc"])
def test_swapped_dimers(database, entry_id):
    others = supported(database, entry_id)["state_id"].to_list()
    query = "from state_relations where state_a = ? and state_b in ? and relation = 'domain-swapped'"
    assert len(database.sql(query, [state_of(database, entry_id), others]))


@pytest.mark.parametrize(("entry_id", "ligand"), [("1ewk", "GLU"), ("1a7x", "FKA")])
def test_a_ligand_sets_a_state_apart(database, entry_id, ligand):
    assert len(supported(database, entry_id)) > 1
    assert ligand in factors(database, state_of(database, entry_id))


def test_zinc_goes_with_insulins_hexamer(database):
    states = supported(database, "1trz")
    hexamers = states.filter(stoichiometry="A6B6")["state_id"]
    assert 0 < len(hexamers) < len(states)
    assert any("ZN" in factors(database, each) for each in hexamers)
    assert "A3B3" not in states["stoichiometry"]


@pytest.mark.parametrize("entry_id", ["1ag0", "1aiz", "1alb", "1ou8", "1km4"])
def test_one_state(database, entry_id):
    """Two azurins, adipocyte lipid-binding protein, SspB, and ODCase, of which 1km4 has a misannotated dimer."""
    assert len(supported(database, entry_id)) == 1


def test_odcases_misannotated_dimer_is_not_supported(database):
    assert not database.sql(
        "select is_supported from assembly_states join states using (state_id) where assembly_id = '1km4-1'"
    ).item()


def test_ribosomes_differ_by_their_factors(database):
    states = database.states("4v5l")
    for entry_id, factor in (
        ("4v5l", "elongation factor tu"),
        ("4v8o", "release factor 3"),
        ("4v90", "elongation factor g"),
    ):
        own = states.filter(state_id=state_of(database, entry_id)).row(0, named=True)
        assert any(factor in text.lower() for text in own["factors"])
        assert sum("other partners" in text and "QS 0." in text for text in own["relations"]) >= 2


def test_most_of_the_top_thirty_are_real(database):
    read = pl.read_csv(READINGS, separator="\t", infer_schema=False)
    labels = dict(read.join(database.sql("from assembly_states"), on="entry_id").select("complex_id", "is_real").rows())
    top = database.states().head(30)
    real = [labels.get(each) == "yes" for each in top["complex_id"]]  # one that was not read counts as not real
    print(f"\n{sum(real)} of the top 30 are real, and {sum(each not in labels for each in top['complex_id'])} unread")
    assert sum(real) >= 24


def test_shuffled_factors_are_not_associated(database):
    rng, counts = np.random.default_rng(0), defaultdict(int)
    complexes = FACTORS.items(Job(database.connection, Request())).to_dicts()
    for _ in range(100):
        for each in complexes:
            entries = json.loads(each["inputs"])
            shuffled = [
                own | {"factors": entries[k]["factors"]}
                for own, k in zip(entries, rng.permutation(len(entries)), strict=True)
            ]
            for row in FACTORS.work([each | {"inputs": json.dumps(shuffled)}])["state_factors"]:
                counts[row["is_association"]] += 1
    print(f"\n{counts[True]} of {counts[True] + counts[False]:,} differences are associations in 100 shuffles")
    assert counts[True] < 0.005 * counts[False]
