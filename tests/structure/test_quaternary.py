import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qsdb.structure.composition import chain_types, stoichiometry
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.operators import apply
from qsdb.structure.quaternary import describe_assembly
from qsdb.structure.recipes import as_deposited
from tests.synthetic import bead_chain, copies_of, placed_chains, random_motion, random_sequence, turn


def describe(chains, assembly):
    return describe_assembly(assembly, InterfaceFinder(chains))


def blob(rng):
    return [bead_chain("A", random_sequence(rng, 32), np.repeat(rng.normal(size=(8, 3)) * 8, 4, axis=0) + (31, 17, 9))]


@pytest.mark.parametrize("group", ["C1", "C2", "C3", "C7", "D2", "D3", "D6", "T", "O", "I"])
def test_point_groups_from_operators_and_from_noisy_shuffled_chains(group):
    rng = np.random.default_rng(3)
    rotations = Rotation.create_group(group).as_matrix()
    chains, assembly = blob(rng), copies_of(np.dstack([rotations, np.zeros((len(rotations), 3))]))
    assert describe(chains, assembly).symmetry == group
    placed = placed_chains(chains, assembly, random_motion(rng))
    for chain in placed:
        chain.cb[:] += rng.normal(size=chain.cb.shape) * 0.5
    rng.shuffle(placed)
    assert describe(placed, as_deposited(placed)).symmetry == group


@pytest.mark.parametrize(("length", "label"), [(4, "A4"), (20, "An")])
def test_screw_symmetry(length, label):
    found = describe(
        blob(np.random.default_rng(0)), copies_of([turn(50 * k, shift=(0, 0, 6 * k)) for k in range(length)])
    )
    assert (found.symmetry, found.stoichiometry) == ("H", label)


def test_chains_far_apart_are_not_connected():
    assert not describe(blob(np.random.default_rng(0)), copies_of([turn(0), turn(0, shift=(200, 0, 0))])).is_connected


def test_types_need_identity_coverage_and_one_hand():
    rng = np.random.default_rng(0)
    protein = random_sequence(rng, 100)
    mutant = protein[:50] + "WW" + protein[52:]
    assert stoichiometry(chain_types([protein, mutant, protein[5:]])) == "A3"
    assert stoichiometry(chain_types([protein[:60], protein, protein])) == "A2B"
    assert stoichiometry(chain_types([protein, protein.lower()])) == "AB"
    assert stoichiometry(chain_types(["X" * 40, "X" * 41])) == "AB"


@pytest.mark.parametrize(
    ("entry_id", "labels"),
    [
        ("1ubi", ("mono", "A", "C1")),
        ("3enl", ("homo", "A2", "C2")),
        ("4zmj", ("hetero", "A3B3", "C3")),
        ("3nap", ("hetero", "A60B60C60", "I")),
        ("1bd2", ("hetero", "ABCD", "C1")),
        ("1lzh", (None, None, None)),
    ],
)
def test_real_entries(sample_structure, entry_id, labels):
    structure = sample_structure(entry_id)
    found = describe(structure.chains, structure.assemblies[0])
    assert (found.state, found.stoichiometry, found.symmetry) == labels


def homologue(rng, sequence):
    """At about 45% identity."""
    other = random_sequence(rng, len(sequence))
    return "".join(a if rng.random() < 0.4 else b for a, b in zip(sequence, other, strict=True))


def ring(rng, sequences, odd=()):
    """One fold with each sequence around the z axis, and chains of the `odd` lengths on top."""
    fold = np.repeat(rng.normal(size=(16, 3)) * 6, 4, axis=0) + (3 * len(sequences) + 3, 0, 0)
    chains = [
        bead_chain(str(k), sequence, apply(turn(360 * k / len(sequences)), fold) + rng.normal(size=(64, 3)))
        for k, sequence in enumerate(sequences)
    ]
    for length in odd:
        chains.append(bead_chain(f"x{length}", random_sequence(rng, length), rng.normal(size=(length, 3)) * 5 + 12))
    return chains


@pytest.mark.parametrize(
    ("letters", "odd", "symmetry", "pseudo_symmetry"),
    [
        ("aaa", [], "C3", None),
        ("ab", [], "C1", "C2"),
        ("abab", [], "C2", "C4"),
        ("ababa", [], "C1", "C5"),
        ("abcdefg", [], "C1", "C7"),
        ("abcdefg", [40, 50], "C1", "C7"),
        ("ababab", [50], "C1", "C3"),
        ("aa", [50], "C1", "C2"),
        ("aa", [200], "C1", None),
        ("aa", [30, 40], "C1", None),
        ("aZ", [], "C1", None),
    ],
)
def test_pseudo_symmetry_joins_homologues_and_sets_a_few_chains_aside(letters, odd, symmetry, pseudo_symmetry):
    rng = np.random.default_rng(1)
    ancestor = random_sequence(rng, 64)
    sequences = {letter: homologue(rng, ancestor) for letter in "bcdefg"} | {"a": ancestor}
    sequences["Z"] = random_sequence(rng, 64)
    chains = ring(rng, [sequences[letter] for letter in letters], odd)
    for _ in range(3):
        found = describe(chains, as_deposited(chains))
        assert (found.symmetry, found.pseudo_symmetry) == (symmetry, pseudo_symmetry)
        chains = placed_chains(chains, as_deposited(chains), random_motion(rng))
        rng.shuffle(chains)


@pytest.mark.parametrize(("degrees", "symmetry"), [(0, "C2"), (15, "C2"), (90, "C1")])
def test_a_hinged_dimer_keeps_its_twofold(sample_structure, degrees, symmetry):
    structure = sample_structure("3enl")
    fixed, bent = placed_chains(structure.chains, structure.assemblies[0])
    pivot = bent.cb[140].copy()
    bent.cb[:140] = apply(turn(degrees, "x"), bent.cb[:140] - pivot) + pivot
    assert describe([fixed, bent], as_deposited([fixed, bent])).symmetry == symmetry


def test_two_stacked_layers_have_no_twofold():
    found = describe(blob(np.random.default_rng(0)), copies_of([turn(0), turn(0, shift=(0, 0, 4.8))]))
    assert (found.symmetry, found.pseudo_symmetry) == ("C1", None)
