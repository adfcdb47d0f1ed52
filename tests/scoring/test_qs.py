from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against, score_pairs
from qsdb.structure.operators import apply
from qsdb.structure.recipes import as_deposited
from tests.brute_force import brute_force
from tests.synthetic import bead_chain, copies_of, placed_chains, random_motion, random_sequence, turn

LENGTH = 24


def graph(chains, assembly=None):
    return assembly_graph(chains, assembly or as_deposited(chains))


def score(first, second):
    return score_against(second, [first])[0]


def heap(rng, sequences, shape):
    """Chains of one shape thrown together, each lacking a few residues: no symmetry, and many near-ties."""
    chains = []
    for k, sequence in enumerate(sequences):
        kept = np.flatnonzero(rng.random(LENGTH) > 0.1)
        chains.append(bead_chain(str(k), sequence, apply(random_motion(rng, 11), shape)[kept], kept))
    return chains


def random_pair(seed, largest=8):
    rng = np.random.default_rng(seed)
    kinds = [random_sequence(rng, LENGTH) for _ in range(1 + seed % 2)]
    shape = rng.normal(size=(LENGTH, 3)) * 4
    sizes = (largest, largest) if seed % 5 == 0 else rng.integers(2, largest + 1, 2)
    return [heap(rng, [kinds[k % len(kinds)] for k in range(size)], shape) for size in sizes]


@pytest.mark.parametrize("seed", range(40))
def test_equals_brute_force_up_to_eight_chains(seed):
    small, large = sorted(random_pair(seed), key=len)
    assert score(graph(small), graph(large)).qs_global == pytest.approx(brute_force(small, large), abs=5e-5)


@pytest.mark.parametrize("seed", range(30))
def test_is_symmetric_and_ignores_order_and_motion(seed):
    rng = np.random.default_rng(seed)
    first, second = random_pair(seed, largest=(4, 8, 14)[seed % 3])
    moved = placed_chains(second, as_deposited(second), random_motion(rng))
    rng.shuffle(moved)
    graphs = [graph(first), graph(second), graph(moved)]
    forward, backward, changed, itself = score_pairs(graphs, [(0, 1), (1, 0), (0, 2), (1, 2)])
    assert forward == pytest.approx(backward, abs=2e-6)
    assert forward == pytest.approx(changed, abs=1e-4)
    assert itself == pytest.approx([1, 1], abs=1e-4)
    assert 0 <= forward[0] <= forward[1] <= 1


@pytest.mark.parametrize("group", ["D6", "O", "I"])
@pytest.mark.parametrize("radius", [1.0, 2.5])
def test_large_assemblies_find_their_own_shuffled_copy(group, radius):
    rng = np.random.default_rng(5)
    rotations = Rotation.create_group(group).as_matrix()
    chains = [
        bead_chain("A", random_sequence(rng, LENGTH), rng.normal(size=(LENGTH, 3)) * 3 + np.array([3, 5, 16]) * radius)
    ]
    noisy = placed_chains(chains, copies_of(np.dstack([rotations, np.zeros((len(rotations), 3))])))
    for chain in noisy:
        chain.cb[:] += rng.normal(size=chain.cb.shape) * 0.2
    found = score(graph(noisy), graph([noisy[k] for k in rng.permutation(len(noisy))]))
    assert (found.qs_global, found.qs_best) == (1, 1)


def test_a_capsid_matches_its_ready_built_form(sample_structure):
    capsid = sample_structure("3nap")
    built = placed_chains(capsid.chains, capsid.assemblies[0], random_motion(np.random.default_rng(0)))[::-1]
    found = score(graph(capsid.chains, capsid.assemblies[0]), graph(built))
    assert found.qs_global > 0.999 and len(found.mapping) == 180


def test_qs_best_leaves_out_unmapped_chains_and_residues(sample_structure):
    trimer = sample_structure("4zmj")
    part = score(graph(trimer.chains, trimer.assemblies[0]), graph(trimer.chains))
    assert part.qs_global < 0.34 and part.qs_best == 1
    a, b = sample_structure("1hvr").chains
    shortened = score(graph([a, b]), graph([replace(a, positions=a.positions[10:], cb=a.cb[10:]), b]))
    assert shortened.qs_global < 0.9 and shortened.qs_best == 1


@pytest.mark.parametrize(("length", "is_declared"), [(25, True), (25, False), (5, False)])
def test_length_alone_does_not_lower_a_helix(length, is_declared):
    rng = np.random.default_rng(0)
    chains = [bead_chain("A", random_sequence(rng, LENGTH), rng.normal(size=(LENGTH, 3)) * 4 + (16, 0, 0))]

    def helix(count, twist=50, **flags):
        return graph(chains, copies_of([turn(twist * k, shift=(0, 0, 2.5 * k)) for k in range(count)], **flags))

    assert score(helix(40, is_helical=True), helix(length, is_helical=is_declared)).qs_global == 1
    assert score(helix(40, is_helical=True), helix(length, twist=75, is_helical=is_declared)).qs_global < 0.7


def test_a_chain_goes_to_its_best_match_though_a_homologue_would_score_more():
    rng = np.random.default_rng(0)
    alpha = random_sequence(rng, 60)
    beta = "".join(letter if k % 2 else "A" for k, letter in enumerate(alpha))
    left, right = rng.normal(size=(2, 60, 3)) * 6 + [[[0, 0, 0]], [[14, 0, 0]]]

    def dimer(first, second):
        return graph([bead_chain("A", first, left), bead_chain("B", second, right)])

    assert score(dimer(alpha, beta), dimer(beta, alpha)).mapping == {"A": "B", "B": "A"}
    assert score(dimer(alpha, alpha), dimer(beta, beta)).qs_global == 1
    for stranger in (alpha.lower(), random_sequence(rng, 60), "X" * 60):
        assert score(dimer(alpha, alpha), dimer(stranger, stranger)).mapping == {}
    assert score(dimer("X" * 60, "X" * 60), dimer("X" * 60, "X" * 60)).qs_global == 1


def test_zero_denominators(sample_structure):
    a, b = sample_structure("1hvr").chains
    graphs = [graph([a]), graph([b]), graph([a, b]), graph(sample_structure("1ubi").chains)]
    assert score_pairs(graphs, [(0, 1), (0, 2), (0, 3)]).tolist() == [[1, 1], [0, 0], [0, 0]]


def test_nothing_to_score(sample_structure):
    assert score_pairs([], []).shape == (0, 2)
    assert score_against(graph(sample_structure("1hvr").chains), []) == []


@pytest.mark.parametrize("seed", range(6))
def test_many_separate_copies_score_as_the_definition_says(seed):
    """Their interfaces fill several blocks of the index, and the chains are in any order."""
    rng = np.random.default_rng(seed)
    chains = [bead_chain("A", random_sequence(rng, LENGTH), rng.normal(size=(LENGTH, 3)) * 3 + (3, 5, 14))]
    rotations = Rotation.create_group("O").as_matrix()
    first, second = (placed_chains(chains, copies_of(np.dstack([rotations, np.zeros((24, 3))]))) for _ in range(2))
    for chain in (*first, *second):
        chain.cb[:] += rng.normal(size=chain.cb.shape) * 0.4
    first = [first[k] for k in rng.permutation(24)[: 24 - seed]]
    found = score(graph(first), graph(second))
    partners = [int(found.mapping[chain.chain_id]) for chain in first]
    assert found.qs_global == pytest.approx(brute_force(first, second, [partners]), abs=5e-5)
    assert found.qs_global >= brute_force(first, second, [[int(chain.chain_id) for chain in first]]) - 5e-5


def test_neither_score_depends_on_the_direction_when_mappings_tie(sample_structure):
    capsid = sample_structure("3nap")
    whole = capsid.assemblies[0]
    part = copies_of(whole.operators[whole.chains == 0][:50], chain_count=2)
    forward, backward = score_pairs([graph(capsid.chains, whole), graph(capsid.chains, part)], [(0, 1), (1, 0)])
    assert forward.tolist() == backward.tolist() and 0 < forward[0] < forward[1]
