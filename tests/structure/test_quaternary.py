import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qsdb.structure.composition import chain_types, stoichiometry
from qsdb.structure.contacts import InterfaceFinder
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
