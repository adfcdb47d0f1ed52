import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qsdb.errors import InputError
from qsdb.structure.contacts import InterfaceFinder, find_contacts
from qsdb.structure.operators import apply, compose, invert
from tests.synthetic import bead_chain, random_motion, turn


def test_contacts_are_the_close_pairs(sample_structure):
    first, second = sample_structure("1hvr").chains
    motion = turn(10, shift=(1, 2, 3))
    distances = cdist(first.cb, apply(motion, second.cb))
    rows, columns = np.nonzero(distances < 12)
    a, b, found = find_contacts(first, second, motion)
    assert (a.tolist(), b.tolist()) == (first.positions[rows].tolist(), second.positions[columns].tolist())
    assert np.allclose(found / 1000, distances[rows, columns], atol=0.0006)


def test_a_capsid_has_many_edges_and_few_interfaces(sample_structure):
    capsid = sample_structure("3nap")
    finder, assembly = InterfaceFinder(capsid.chains), capsid.assemblies[0]
    edges = finder.edges(assembly.chains, assembly.operators)
    assert set(np.bincount(edges[:, 2])) <= {30, 60}
    for a, b, index in edges[::37]:
        relative = compose(invert(assembly.operators[a]), assembly.operators[b])
        assert np.allclose(relative, finder.interfaces[index].operator, atol=0.05)


def test_an_interface_is_found_again_inverted_and_rounded():
    rng = np.random.default_rng(0)
    chains = [bead_chain("A", "A" * 30, rng.normal(size=(30, 3)) * 4 + (9, 0, 60))]
    finder, pair = InterfaceFinder(chains), np.zeros(2, int)
    forward = finder.edges(pair, np.array([turn(0), turn(120)]))
    again = InterfaceFinder(chains, finder.interfaces)
    backward = again.edges(pair, np.array([turn(0), turn(240).round(2)]))
    assert len(again.interfaces) == 1
    assert backward.tolist() == forward[:, [1, 0, 2]].tolist()


def test_a_heap_of_copies_is_refused():
    rng = np.random.default_rng(0)
    finder = InterfaceFinder([bead_chain("A", "A" * 30, rng.normal(size=(30, 3)))])
    with pytest.raises(InputError, match="limits"):
        finder.edges(np.zeros(300, int), np.array([random_motion(rng, 3) for _ in range(300)]))
