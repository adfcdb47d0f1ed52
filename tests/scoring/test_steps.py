"""The short cuts of the search, against the long way."""

from itertools import product

import numpy as np
import pytest

from qsdb.scoring.graph import Graph, Member
from qsdb.scoring.linking import ranking
from qsdb.scoring.packing import pack
from qsdb.scoring.pairing import align_needed, fill_pairings
from qsdb.scoring.problem import blank_problems
from qsdb.structure.composition import chain_types
from tests.synthetic import random_sequence

PAIR = np.array([[0, 1]])


def apart(sequences):
    """Chains that do not touch."""
    members = {k: Member(sequence, np.arange(len(sequence))) for k, sequence in enumerate(sequences)}
    names = list(map(str, members))
    return Graph(members, {}, np.arange(len(members)), chain_types(sequences), names, np.empty((0, 3), np.int32))


def variant(rng, sequence):
    rate = rng.choice([0, 0.02, 0.1, 0.5])
    mutated = "".join(random_sequence(rng, rng.integers(3)) if rng.random() < rate else own for own in sequence)
    return mutated[rng.integers(2) * 5 :] + random_sequence(rng, rng.integers(2) * 9)


def allowed(graphs, pairs):
    """Which forms of the first two graphs may pair, and the number of pairs of sequences that were found to match."""
    packed, sequences = pack(graphs)
    residues = align_needed(packed, sequences, np.array(pairs))
    problem = blank_problems(packed, PAIR)
    fill_pairings(packed, residues, problem)
    return (problem.pairings >= 0).tolist(), np.count_nonzero(residues.scores)


@pytest.mark.parametrize("seed", range(40))
def test_skipping_alignments_changes_no_pairing(seed):
    rng = np.random.default_rng(seed)
    families = [random_sequence(rng, rng.integers(12, 90)) for _ in range(4)]
    sides = [[variant(rng, families[k]) for k in rng.integers(4, size=6)] for _ in range(2)]
    graphs = [*map(apart, sides), *(apart([sequence]) for side in sides for sequence in side)]
    every_pair = list(product(range(2, 8), range(8, 14)))
    assert allowed(graphs, PAIR)[0] == allowed(graphs, every_pair)[0]


def test_paralogues_that_both_have_are_not_aligned():
    rng = np.random.default_rng(0)
    alpha = random_sequence(rng, 80)
    beta = "".join(letter if k % 3 else "A" for k, letter in enumerate(alpha))
    assert allowed([apart([alpha, beta]), apart([alpha + "G", beta])], PAIR) == ([True, False, False, True], 3 + 2)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 17, 500])
def test_ranking_is_a_stable_sort(size):
    values = np.random.default_rng(size).integers(20, size=size).astype(float)
    assert ranking(values).tolist() == np.argsort(values, kind="stable").tolist()
