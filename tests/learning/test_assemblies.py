"""The assembly model, on made-up crystals whose one two-fold contact may be a dimer's."""

import numpy as np
import pytest

from qsdb.interface.assembler import Assembler
from qsdb.interface.crystal_graph import MEASURES, CrystalGraph, Record, StoredCrystal
from qsdb.interface.verdict import judge
from qsdb.learning.classifier import assemblies
from qsdb.learning.classifier.assemblies import Example, fit_assembler, fit_rates
from qsdb.learning.classifier.calls import held_out_calls
from qsdb.learning.linear import probability


@pytest.fixture(autouse=True)
def few_fits(monkeypatch):
    monkeypatch.setattr(assemblies, "RESTARTS", 1)
    monkeypatch.setattr(assemblies, "PENALTIES", (1.0,))


def crystal(log_odds, is_deposited_as_dimer):
    graph = CrystalGraph(
        space_group="P 1 2 1",
        chains=np.zeros(1, int),
        proteins=np.zeros(1, int),
        lengths=np.array([200]),
        edges=np.zeros((1, 3), int),
        symmetries=np.array([np.eye(3, 4, dtype=int) * [-1, 1, -1, 0]]),
        classes=np.zeros(1, int),
        measures=800 * np.eye(1, len(MEASURES)),
    )
    record = Record(
        assembly_id="x-1",
        is_author=True,
        is_software=False,
        is_unmoved=not is_deposited_as_dimer,
        is_connected=True,
        is_held=False,
        chains=np.zeros(2 if is_deposited_as_dimer else 1, int),
        edges=np.array([[0, 1, 0]] if is_deposited_as_dimer else [], int).reshape(-1, 3),
    )
    return StoredCrystal("x", graph, np.array([log_odds]), np.zeros((1, 4), int), [record])


def examples(slope, size=800):
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 3, size)
    is_dimer = rng.random(size) < probability(slope * odds)
    return [Example(crystal(*pair), ["x-1"], str(k)) for k, pair in enumerate(zip(odds, is_dimer, strict=True))]


@pytest.mark.parametrize(("slope", "low", "high"), [(0, 0.4, 0.6), (1, 0.78, 0.92)])
def test_held_out_calls_find_only_the_signal_and_are_as_sure_as_they_are_right(slope, low, high):
    calls = held_out_calls(examples(slope), np.arange(800) % 2).filter(model="assemble")
    assert low < calls["is_right"].mean() < high
    assert calls["confidence"].mean() == pytest.approx(calls["is_right"].mean(), abs=0.08)


def test_the_rate_of_wrong_records_is_found_without_labels():
    rng = np.random.default_rng(1)
    chances = probability(rng.normal(0, 4, 1000))
    is_deposited_as_dimer = (rng.random(1000) < chances) & (rng.random(1000) > 0.3)
    unlabelled = [Example(crystal(0.0, each), [], str(k)) for k, each in enumerate(is_deposited_as_dimer)]
    rates = fit_rates(unlabelled, [np.array([1 - each, each]) for each in chances]).filter(source="authors")
    found = dict(rates.select("term", "value").rows())
    assert found["right"] + found["part"] == pytest.approx(0.7, abs=0.05)  # of a dimer, both name the whole
    assert found["other"] < 0.03


def test_a_saved_model_follows_a_record_unless_the_lattice_is_sure(tmp_path):
    assert Assembler.load(tmp_path) is Assembler.load()
    fit_assembler(examples(1)).save(tmp_path)
    model = Assembler.load(tmp_path)
    assert judge(crystal(1.0, False), model).record == 0
    overruled = judge(crystal(8.0, False), model)
    assert (overruled.record, overruled.stoichiometry) == (None, "A2")
