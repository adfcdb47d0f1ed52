from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from qsdb.interface import packing
from qsdb.interface.burial import bury
from qsdb.interface.features import FEATURES, PAPER_FEATURES, THEMES, interface_features
from qsdb.interface.profile import PROPENSITIES, chain_profile
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import IDENTITY
from qsdb.structure.operators import invert


def measure(first, second, operator=IDENTITY, use_b_factors=True):
    a, b = (chain_profile(chain, use_b_factors=use_b_factors) for chain in (first, second))
    return interface_features(bury(a.surface, b.surface, operator), a, b)


def test_the_papers_features(sample_structure, protease):
    found, sides = measure(*sample_structure("1hvr").chains), (protease.first, protease.second)
    assert set(found) == set(FEATURES) >= set(PAPER_FEATURES)
    assert len(PAPER_FEATURES) == 20 + 20 + 21 + 4
    for kind in ("aa_", "aac_", "pair_"):
        assert sum(found[name] for name in PAPER_FEATURES if name.startswith(kind)) == pytest.approx(1)
    leucine = sum(side.buried[side.surface.chain.residue_types == LETTERS.index("L")].sum() for side in sides)
    assert found["aa_leu"] == pytest.approx(leucine / (2 * protease.area))
    types = np.concatenate([side.surface.chain.residue_types[side.buried > 0.1] for side in sides])
    assert found["residue_propensity"] == pytest.approx(PROPENSITIES[types].sum())
    assert PROPENSITIES[[LETTERS.index(letter) for letter in "MKV"]].tolist() == [0.59, -0.41, 0.22]
    atoms = [side.xyz[side.atom_buried > 0.1] for side in sides]
    density = np.concatenate([(cdist(xyz, xyz) < 12).sum(axis=1) - 1 for xyz in atoms]).mean()
    assert found["local_density"] == pytest.approx(density, abs=0.01)
    assert found["core_residues"] == sum(side.is_core.sum() for side in sides)


def test_features_depend_on_neither_order_nor_frame(sample_structure, moved):
    first, second = (chain for chain in sample_structure("6m0j").chains if chain.kind == "protein")
    operator = np.column_stack([Rotation.random(random_state=0).as_matrix(), [10, 20, -30]])
    expected = measure(first, second)
    assert measure(second, moved(first, operator), invert(operator)) == pytest.approx(expected, rel=0.03, abs=0.002)


def test_b_factors_are_used_only_when_asked_and_informative(sample_structure):
    chains = sample_structure("1hvr").chains
    expected, b_names = measure(*chains), THEMES["B-factors"]
    scaled = measure(*(replace(chain, b_factors=chain.b_factors * 3) for chain in chains))
    assert scaled == pytest.approx(expected, abs=1e-4)
    flat = measure(*(replace(chain, b_factors=chain.b_factors * 0 + 20) for chain in chains))
    for found in (flat, measure(*chains, use_b_factors=False)):
        assert [name for name in FEATURES if np.isnan(found[name])] == list(b_names)
        assert all(found[name] == expected[name] for name in FEATURES if name not in b_names)


@pytest.mark.parametrize(
    ("degrees", "rise", "order"), [(180, 0, 2), (120, 0, 3), (60, 0, 6), (180, 12, 0), (145, 0, 0)]
)
def test_rings_and_screws(sample_structure, moved, degrees, rise, order):
    chain = sample_structure("1ubi").chains[0]
    radius = 11 / np.sin(np.radians(degrees) / 2)
    chain = moved(chain, np.column_stack([np.eye(3), [radius, 0, 0] - chain.cb.mean(axis=0)]))
    rotation = Rotation.from_euler("z", degrees, degrees=True).as_matrix()
    found = measure(chain, chain, np.column_stack([rotation, [0, 0, rise]]))
    assert (found["ring_order"], found["screw_shift"]) == (order, rise)
    assert (found["isology"] == 1) == (order == 2)


@pytest.mark.parametrize("seed", range(3))
def test_packing_kernels_against_numpy(seed):
    rng = np.random.default_rng(seed)
    points, others = (rng.uniform(0, 30, (3, size)).astype(np.float32) for size in (120, 15))
    distances, weights = cdist(points.T, points.T), rng.random(120)
    assert packing.depths(points, others) == pytest.approx(cdist(points.T, others.T).min(axis=1).clip(0, 10), abs=1e-4)
    assert packing.count_dense_pairs(points) == (distances < 12).sum() - 120
    patches = connected_components(distances < 5)[1]
    assert packing.largest_patch(points, weights, 5.0) == pytest.approx(np.bincount(patches, weights).max())
    radii = rng.uniform(1.4, 1.9, 120).astype(np.float32)
    spaces = (distances - radii - radii[:, None])[:50, 50:]
    clearances = packing.gaps(points, radii, np.ones(120, bool), 50)[1]
    assert clearances == pytest.approx(np.concatenate([spaces.min(axis=1), spaces.min(axis=0)]), abs=1e-4)


def test_the_gap_between_two_atoms_is_a_sphere():
    points = np.array([[0.3, 9.3], [0.2, 0.2], [0.4, 0.4]], np.float32)
    volume = packing.gaps(points, np.full(2, 1.5, np.float32), np.ones(2, bool), 1)[0]
    assert volume == pytest.approx(4 / 3 * np.pi * 3**3, rel=0.05)
