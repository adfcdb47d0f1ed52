"""Mappings that the user gives, and residues paired by position."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from qsdb.errors import InputError
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import chains_without_partner, score_against
from qsdb.structure.recipes import as_deposited
from tests.synthetic import bead_chain, random_sequence


def graph(chains):
    return assembly_graph(chains, as_deposited(chains))


def heap(rng, sequences, names):
    return [
        bead_chain(name, sequence, rng.normal(size=(len(sequence), 3)) * 5 + rng.normal(size=3) * 4)
        for name, sequence in zip(names, sequences, strict=True)
    ]


@pytest.fixture
def design():
    """A target with its binder, and the same with the binder as polyglycine."""
    rng = np.random.default_rng(0)
    target, binder = heap(rng, [random_sequence(rng, 50), random_sequence(rng, 30)], "AB")
    return [target, binder], [replace(binder, chain_id="X", sequence="G" * 30), replace(target, chain_id="Y")]


@pytest.mark.parametrize("seed", range(6))
def test_the_best_given_mapping_is_the_one_that_the_search_finds(seed):
    rng = np.random.default_rng(seed)
    sequence = random_sequence(rng, 24)
    small, large = graph(heap(rng, [sequence] * 3, "ABC")), graph(heap(rng, [sequence] * 4, "WXYZ"))
    mappings = [dict(zip("ABC", partners, strict=True)) for partners in permutations("WXYZ", 3)]
    given = [score_against(large, [small], mapping=mapping)[0] for mapping in mappings]
    assert max(given, key=lambda score: score.qs_global) == score_against(large, [small])[0]
    backward = score_against(small, [large], mapping={b: a for a, b in mappings[5].items()})[0]
    assert (backward.qs_global, backward.qs_best) == pytest.approx((given[5].qs_global, given[5].qs_best), abs=2e-6)


def test_a_polyglycine_binder_is_named_and_can_be_paired(design):
    reference, model = map(graph, design)
    assert score_against(reference, [model])[0].qs_global == 0
    assert chains_without_partner(model, reference) == (["X"], ["B"])
    assert chains_without_partner(reference, reference) == ([], [])
    for options in ({"mapping": {"X": "B", "Y": "A"}}, {"by_position": True}):
        [found] = score_against(reference, [model], **options)
        assert (found.qs_global, found.qs_best, found.mapping) == (1, 1, {"X": "B", "Y": "A"})
    assert score_against(reference, [model], mapping={"Y": "A"})[0].qs_global == 0


def test_chains_of_unequal_length_pair_by_position_only_on_request(design):
    chains, (binder, target) = design
    cut = replace(binder, sequence="G" * 25, positions=binder.positions[:25], cb=binder.cb[:25])
    reference, model = graph(chains), graph([cut, target])
    with pytest.raises(InputError, match="X with the reference's B.*by position"):
        score_against(reference, [model], mapping={"X": "B", "Y": "A"})
    for found in (
        *score_against(reference, [model], mapping={"X": "B", "Y": "A"}, by_position=True),
        *score_against(model, [reference], by_position=True),
    ):
        assert 0.5 < found.qs_global < 1 and found.qs_best == 1


@pytest.mark.parametrize(
    ("mapping", "message"),
    [({"Q": "A"}, "chain Q.*X, Y"), ({"X": "Q"}, "chain Q.*A, B"), ({"X": "A", "Y": "A"}, "A 2")],
)
def test_bad_mappings(design, mapping, message):
    reference, model = map(graph, design)
    with pytest.raises(InputError, match=message):
        score_against(reference, [model], mapping=mapping)


def test_chains_of_unknown_residues_pair_only_at_the_same_size(design):
    chains = [replace(chain, sequence="X" * len(chain.sequence)) for chain in design[0]]
    swollen = [chains[0], replace(chains[1], cb=chains[1].cb * 1.2)]
    assert chains_without_partner(graph(swollen), graph(chains)) == (["B"], ["B"])
