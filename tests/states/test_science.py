from collections import Counter

import numpy as np
import pytest
from scipy.stats import fisher_exact

from qsdb.states import merging, relations
from qsdb.states.complexes import Construct, find_partners, join_compositions, join_constructs
from qsdb.states.factors import Factor, Observation, find_differences, fisher_test
from qsdb.states.names import paralogues_name, shared_name
from qsdb.states.shapes import NEAREST, Shape
from tests.synthetic import random_sequence

ZINC = Factor("metal", "ZN")


def test_a_full_length_construct_does_not_join_two_domains():
    whole = random_sequence(np.random.default_rng(0), 300)
    pieces = {"whole": whole, "head": whole[:140], "tail": whole[160:], "most": whole[20:230], "peptide": whole[:30]}
    leaders = join_constructs(Construct(name, "P1", sequence) for name, sequence in pieces.items())
    assert leaders == {"whole": "whole", "head": "whole", "most": "whole", "tail": "tail", "peptide": "peptide"}


def test_antibodies_that_share_an_accession_stay_apart():
    first, second, constant = (random_sequence(np.random.default_rng(k), 110) for k in range(3))
    constructs = [Construct("a", "P1", first + constant), Construct("b", "P1", second + constant)]
    assert join_constructs([*constructs, Construct("c", "P2", first + constant)]) == {"a": "a", "b": "b", "c": "c"}


@pytest.mark.parametrize(
    ("one", "other", "is_joined"),
    [("abcd", "abcd", True), ("abcd", "abce", False), ("abcde", "abcdf", True), ("abcde", "abcdefg", False)],
)
def test_from_five_proteins_four_fifths_are_enough(one, other, is_joined):
    first, second = join_compositions([frozenset(one), frozenset(other)])
    assert (first == second) == is_joined


def test_partners_have_rivals():
    assert find_partners(map(frozenset, ["abcdeX", "abcdeY", "abcde"])) == {"X", "Y"}
    assert not find_partners(map(frozenset, ["abcdefg", "abcdef", "abcde"]))


def test_the_cost_grows_linearly_with_the_states(monkeypatch):
    scored = []

    def scores(_, others):
        scored.append(len(others))
        return [(0.0, 0.0)] * len(others)

    for module in (merging, relations):
        monkeypatch.setattr(module, "scores", scores)
    graph = type("Graph", (), {"is_helical": False, "interfaces": {}})
    shapes = [Shape(str(k), Counter(a=2), frozenset(), graph, {}) for k in range(200)]
    assert merging.merge_shapes(shapes) == list(range(200))
    assert {each.first for each in relations.relate(shapes)} == set(range(1, 200))
    assert sum(scored) <= 2 * NEAREST * 200


def test_fishers_test_equals_scipys():
    rng = np.random.default_rng(0)
    for n, m in rng.integers(1, 40, (200, 2)).tolist():
        a, c = int(rng.integers(n + 1)), int(rng.integers(m + 1))
        assert fisher_test(a, n, c, m) == pytest.approx(fisher_exact([[a, n - a], [c, m - c]]).pvalue)


def test_soaks_of_one_crystal_are_only_a_difference():
    entries = [Observation("hexamer", "one", {ZINC})] * 50 + [Observation("dimer", "other", set())] * 50
    found = find_differences(entries)
    assert [(*each[:6], each.is_association) for each in found] == [
        ("dimer", ZINC, 0, 1, 1, 1, False),
        ("hexamer", ZINC, 1, 1, 0, 1, False),
    ]


def test_zinc_goes_with_both_of_two_hexamers():
    entries = [Observation(state, f"{state}{k}", {ZINC}, "A6") for state in ("T6", "R6") for k in range(3)]
    entries += [Observation("dimer", f"d{k}", set(), "A2") for k in range(4)]
    found = {each.state: each[2:6] for each in find_differences(entries) if each.is_association}
    assert found == {"T6": (6, 6, 0, 4), "R6": (6, 6, 0, 4), "dimer": (0, 4, 6, 6)}


def test_an_unknown_ph_counts_on_neither_side():
    acid, plain = Factor("pH", "under 5.5"), Factor("pH", "5.5 to 8")
    entries = [Observation("a", "1", {acid}), Observation("a", "2", set()), Observation("b", "3", {plain})]
    assert ("a", acid, 1, 1, 0, 1) in [each[:6] for each in find_differences(entries)]


def test_shuffled_factors_are_next_to_never_associated():
    rng = np.random.default_rng(1)
    real = false = listed = 0
    for _ in range(200):
        states = rng.integers(rng.integers(2, 5), size=40).tolist()
        forms = [f"{state} {rng.integers(15)}" for state in states]
        factors = [{Factor("ligand", str(k)) for k in range(25) if rng.random() < 1 / (k + 2)} for _ in states]
        factors = [own | {ZINC} if state == 0 else own for own, state in zip(factors, states, strict=True)]
        found = find_differences(list(map(Observation, map(str, states), forms, factors)))
        real += any(each.is_association for each in found if each.factor == ZINC)
        rng.shuffle(factors)
        found = find_differences(list(map(Observation, map(str, states), forms, factors)))
        false += any(each.is_association for each in found)
        listed += bool(found)
    assert real > 190 and listed > 20 and false <= 10


def test_names():
    names = ["30S ribosomal protein S2", "50S ribosomal protein L3", "30S RIBOSOMAL PROTEIN S4", "Elongation factor G"]
    assert shared_name(names).lower() == "ribosomal protein complex"
    assert shared_name(["Uncharacterized protein"] * 5) is None
    assert paralogues_name(["GTPase HRas", "GTPase KRas"]) == "GTPase HRas / GTPase KRas"
    assert paralogues_name(["Lysozyme", "Lysozyme C"]) is None
