from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from qsdb.interface.atoms import REFERENCE_AREAS
from qsdb.interface.surface import (
    CORE,
    INTERFACE,
    SURFACE,
    buried_areas,
    chain_surface,
    hidden_points,
    open_areas,
    regions,
)
from qsdb.structure.model import IDENTITY


def areas_of(xyz, radii):
    xyz, radii = np.array(xyz, np.float32), np.array(radii, np.float32)
    return open_areas(hidden_points(xyz, radii, xyz, radii), radii)


def test_areas_are_those_of_many_random_points(sample_structure):
    surface = chain_surface(sample_structure("1ubi").chains[0])
    xyz, radii = surface.xyz, surface.radii
    sphere = np.random.default_rng(0).normal(size=(4000, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    expected = []
    for centre, radius, distances in zip(xyz, radii, cdist(xyz, xyz), strict=True):
        near = (distances > 0) & (distances < radius + radii)
        is_open = (cdist(centre + radius * sphere, xyz[near]) > radii[near]).all(axis=1)
        expected.append(4 * np.pi * radius**2 * is_open.mean())
    assert surface.atom_areas.sum() == pytest.approx(sum(expected), rel=0.01)
    assert np.sqrt(np.mean((surface.atom_areas - expected) ** 2)) < 0.8  # one point stands for about 0.5 Å²
    assert surface.residue_areas.sum() == pytest.approx(surface.atom_areas.sum())


def test_two_spheres_hide_a_cap_of_each_other_in_every_direction():
    for direction in Rotation.random(100, random_state=0).apply([4.0, 0, 0]):
        assert areas_of([[0, 0, 0], direction], [3, 3]) == pytest.approx(2 * np.pi * 3 * (3 + 2), rel=0.04)


def test_atoms_that_coincide_or_lie_far_apart():
    assert areas_of([[0, 0, 0], [0, 0, 0], [9e5, -9e5, 9e5]], [3, 3, 3]) == pytest.approx(36 * np.pi)
    xyz = np.random.default_rng(0).uniform(-9e5, 9e5, (600, 3))
    assert areas_of(xyz, np.full(600, 3)) == pytest.approx(36 * np.pi)


@pytest.mark.parametrize("seed", range(3))
def test_areas_do_not_depend_on_orientation(sample_structure, moved, seed):
    chain = sample_structure("1ubi").chains[0]
    operator = np.column_stack([Rotation.random(random_state=seed).as_matrix(), [100, -30, 7]])
    assert chain_surface(moved(chain, operator)).atom_areas == pytest.approx(chain_surface(chain).atom_areas, abs=0.6)


def test_a_straight_chain_has_a_frame(sample_structure):
    chain = sample_structure("1ubi").chains[0]
    rotation = chain_surface(replace(chain, cb=np.zeros_like(chain.cb))).frame[:, :3]
    assert rotation @ rotation.T == pytest.approx(np.eye(3))


def test_burial_in_an_assembly_counts_each_point_once(protease):
    own, partner = protease.first.surface, (protease.second.surface, IDENTITY)
    assert buried_areas(own, [partner, partner]) == pytest.approx(protease.first.buried, abs=0.6)
    assert not buried_areas(own, []).any()


def test_bertonis_regions():
    areas, buried = np.array([[0.2, 0.9, 0.9, 0.9, 0.3], [0.2, 0.0, 0.3, 0.7, 0.2]]) * REFERENCE_AREAS[0]
    assert regions(np.zeros(5, int), areas, buried).tolist() == [CORE, SURFACE, SURFACE, INTERFACE, SURFACE]
