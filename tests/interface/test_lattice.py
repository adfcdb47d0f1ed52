from dataclasses import replace
from itertools import product

import gemmi
import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from qsdb.interface.features import FEATURES
from qsdb.interface.lattice import operator_names
from qsdb.interface.survey import assembly_interfaces, survey
from qsdb.structure.model import IDENTITY
from qsdb.structure.operators import apply, compose, invert


@pytest.mark.parametrize("entry_id", ["1ubi", "3enl", "1hvr", "3jqh"])
def test_every_touching_mate_is_found_once(sample_structure, entry_id):
    structure = sample_structure(entry_id)
    chains, to_cell = [chain for chain in structure.chains if chain.kind == "protein"], structure.crystal.fractionalizer
    expected = 0
    for first, second in product(chains, repeat=2):
        tree, home = KDTree(first.xyz), apply(to_cell, first.cb.mean(axis=0))
        for operation in gemmi.SpaceGroup(structure.crystal.space_group).operations():
            image = apply(np.array(operation.float_seitz()[:3], float), apply(to_cell, second.xyz))
            for shift in np.round(home - image.mean(axis=0)) + list(product(range(-2, 3), repeat=3)):
                mate = apply(invert(to_cell), image + shift)
                if np.linalg.norm(mate.mean(axis=0) - first.cb.mean(axis=0)) < 90:
                    expected += 0.01 < tree.query(mate, distance_upper_bound=4)[0].min() < 4
    found = survey(structure)
    # Seen from every chain, an interface is met from each of its two sides, which a two-fold axis makes one.
    sides = [
        1 if each.chain_a == each.chain_b and np.allclose(each.operator, invert(each.operator), atol=0.05) else 2
        for each, burial in zip(found.interfaces, found.burials, strict=True)
        if burial.atom_distances.min() < 4
    ]
    assert sum(sides) == expected > 0


@pytest.mark.parametrize("entry_id", ["3enl", "4zmj", "3nap"])
def test_the_lattice_and_the_assemblies_find_the_same_rows(sample_structure, entry_id):
    structure = sample_structure(entry_id)
    known, holders = assembly_interfaces(structure)
    both, alone = survey(structure, known), survey(structure)
    assert both.interfaces[: len(known)] == known and all(holders)
    assert np.sort(both.areas[both.areas > 50]) == pytest.approx(np.sort(alone.areas[alone.areas > 50]), rel=0.02)


def test_a_cell_in_another_frame(sample_structure, moved):
    structure = sample_structure("3enl")
    motion = np.column_stack([Rotation.random(random_state=0).as_matrix(), [500, -3, 40]])
    crystal = replace(structure.crystal, fractionalizer=compose(structure.crystal.fractionalizer, invert(motion)))
    turned = replace(structure, chains=tuple(moved(chain, motion) for chain in structure.chains), crystal=crystal)
    found, expected = survey(turned), survey(structure)
    assert found.areas == pytest.approx(expected.areas, abs=1)
    assert operator_names(found.operators, crystal) == operator_names(expected.operators, structure.crystal)


def test_operator_names(sample_structure):
    crystal = sample_structure("1ubi").crystal
    shift = IDENTITY + np.outer([crystal.cell[0], 0, 0], [0, 0, 0, 1])
    odd = IDENTITY + np.outer([0, 1.25, 0], [0, 0, 0, 1])
    assert operator_names(np.array([shift, odd]), crystal) == ["x+1,y,z", "1 0 0 0; 0 1 0 1.25; 0 0 1 0"]
    assert operator_names(IDENTITY[None], None) == ["x,y,z"]


@pytest.mark.parametrize(("scale", "reason"), [(1.6, "run through each other"), (30, "too small")])
def test_a_lattice_that_cannot_be_right_is_left_out(sample_structure, scale, reason):
    structure = sample_structure("1hvr")
    crystal = replace(structure.crystal, fractionalizer=structure.crystal.fractionalizer * [[scale], [1], [1]])
    found = survey(replace(structure, crystal=crystal))
    assert reason in found.problem
    assert (len(found.interfaces), found.crystal) == (1, None)


def test_a_box_is_no_lattice_unless_the_user_says_so(sample_structure):
    structure = sample_structure("1ubi")
    box = replace(structure.crystal, space_group="P 1")
    boxed = replace(structure, method="", crystal=box)
    assert not survey(boxed).interfaces
    assert survey(boxed, method="xray").interfaces
    assert not survey(structure, method="other").interfaces


def test_outside_a_crystal_an_open_contact_is_not_held_against_an_interface(sample_structure):
    structure = sample_structure("1ubi")
    contacts, column = survey(structure).interfaces, FEATURES.index("ring_order")
    assert not survey(structure, contacts).features[:, column].any()
    assert np.isnan(survey(structure, contacts, method="other").features[:, column]).all()
