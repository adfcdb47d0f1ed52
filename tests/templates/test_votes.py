import duckdb
import numpy as np
import polars as pl
import pytest

from qsdb import sql
from qsdb.templates.votes import CLOSENESS, count_votes


def random_templates(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 40)
    entries, geometries = rng.integers(12, size=count), rng.integers(8, size=count)
    return pl.DataFrame(
        {
            "row": np.arange(count),
            "entry_id": entries.astype(str),
            "crystal_form": pl.Series([f"form{k // 3}" if k % 4 else None for k in entries], dtype=pl.String),
            "cluster_id": (entries // 6).astype(str),
            "has_vote": rng.random(count) < (0.8 if seed else 0),
            "oligomeric_state": (geometries // 4).astype(str),
            "stoichiometry": (geometries // 2).astype(str),
            "geometry": geometries,
            "identity": rng.random(count),
            "coverage": rng.random(count),
            "doubt": pl.Series(np.where(entries % 3, rng.random(count), np.nan), nan_to_null=True),
            "is_best": rng.random(count) < 0.7,
        }
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_macro_counts_as_the_lookup_does(seed):
    templates, connection = random_templates(seed), duckdb.connect()
    connection.execute(sql.text("views/40_consensus_shares"))
    connection.register("members", templates.with_columns(family=0, composition="stoichiometry"))
    stored = connection.sql("from consensus_shares('members') order by row").pl()
    found = count_votes(templates)
    for name in ("consensus_state", "consensus_stoichiometry", "consensus_geometry", "entries", "crystal_forms"):
        assert found[name].to_list() == pytest.approx(stored[name].to_list(), abs=2e-6)


@pytest.mark.parametrize("seed", range(1, 10))
def test_more_entries_of_the_same_crystals_add_no_voice(seed):
    templates = random_templates(seed)
    soaks = templates.filter(crystal_form="form1").with_columns(pl.col("entry_id") + "soak")
    before, after = (count_votes(each) for each in (templates, pl.concat([templates, soaks])))
    assert np.bincount(after["geometry"], after["voice"]) == pytest.approx(
        np.bincount(before["geometry"], before["voice"])
    )
    assert before["form_vote"].sum() <= before["seat"].sum() == pytest.approx(after["seat"].sum())


def pair(identity, doubt):
    rows = random_templates(1).head(2).with_columns(has_vote=True, crystal_form=None, coverage=1.0)
    own = {"entry_id": ["a", "b"], "identity": identity, "doubt": doubt}
    return count_votes(rows.with_columns(pl.Series(*each) for each in own.items()))["voice"]


def test_a_closer_template_is_louder():
    far, near = pair([0.5, 0.6], [0.0, 0.0])
    assert near / far == pytest.approx(np.exp(CLOSENESS / 10))


def test_a_wrong_annotation_has_little_voice():
    right, wrong = pair([0.5, 0.5], [0.0, 0.95])
    assert wrong / right == pytest.approx(0.05)
