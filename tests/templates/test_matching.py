from dataclasses import replace

import numpy as np
import pytest

from qsdb.scoring.graph import Graph, Member
from qsdb.structure.composition import stoichiometry
from qsdb.structure.contacts import Interface
from qsdb.templates import geometry
from qsdb.templates.hits import Hit
from qsdb.templates.matching import fused_sequences, match_assembly
from tests.synthetic import random_sequence

SIZE = 40
QUERIES = [random_sequence(np.random.default_rng(seed), SIZE) for seed in range(2)]


def hit(bits=80.0, start=0):
    return Hit(np.arange(start, start + SIZE, dtype=np.int32), 2 * SIZE, SIZE, bits, 0.0)


def interface(a, b, positions_a, positions_b):
    arrays = (np.array(each, np.uint16) for each in (positions_a, positions_b, [5000] * len(positions_a)))
    return Interface(a, b, np.eye(3, 4), *arrays)


def assembly(kinds, pairs, positions=(1, 2, 3)):
    """A chain for each letter, which stands for its sequence."""
    return Graph(
        members={k: Member(kind, np.arange(2 * SIZE)) for k, kind in enumerate(kinds)},
        interfaces={i: interface(a, b, positions, positions) for i, (a, b) in enumerate(pairs)},
        copies=np.arange(len(kinds)),
        types=np.unique(list(kinds), return_inverse=True)[1],
        copy_ids=[str(k) for k in range(len(kinds))],
        edges=np.array([(a, b, i) for i, (a, b) in enumerate(pairs)]).reshape(-1, 3),
    )


def match(graph, *hits):
    return match_assembly(graph, QUERIES[: len(hits)], hits, lambda k: interface(k, k, [5], [SIZE + 5]))


RING = [(0, 1), (1, 2), (2, 3), (0, 3)]
ALPHA, BETA = {"a": [hit(80)], "b": [hit(30)]}, {"a": [hit(30)], "b": [hit(80)]}


@pytest.mark.parametrize(
    ("kinds", "pairs", "hits", "expected"),
    [
        pytest.param("abab", RING, (ALPHA, BETA), "A2B2", id="each type goes to its closer sequence"),
        pytest.param("abb", RING[:2], (ALPHA, BETA), "AB2", id="letters follow the query"),
        pytest.param("abb", RING[:2], (BETA, ALPHA), "A2B", id="in either order"),
        pytest.param("ab", RING[:1], (ALPHA, {}), None, id="every sequence needs a chain"),
        pytest.param("a", [], (ALPHA, BETA), None, id="one part of a chain serves one sequence"),
        pytest.param("a", [], (ALPHA, {"a": [hit(30, SIZE)]}), "AB", id="a fusion serves two"),
        pytest.param("acb", RING[:2], (ALPHA, BETA), None, id="a stranger does not connect a heteromer"),
        pytest.param("aca", RING[:2], (ALPHA,), "A", id="nor a homomer"),
        pytest.param("aaaa", RING, (ALPHA, BETA), "A2B2", id="a homomer is shared out"),
        pytest.param("ab", RING[:1], (ALPHA, {"b": [hit(20)]}), "AB", id="a spare type is given up"),
        pytest.param("aabb", RING, (ALPHA,), "A2", id="a distant paralogue is a partner"),
        pytest.param("aabb", RING, ({"a": [hit(30)], "b": [hit(28)]},), "A4", id="equally distant ones are copies"),
    ],
)
def test_the_rules(kinds, pairs, hits, expected):
    found = match(assembly(kinds, pairs), *hits)
    assert (found and stoichiometry(found.graph.types)) == expected


def test_chains_that_touch_only_outside_the_alignment_are_no_oligomer():
    assert len(match(assembly("aa", RING[:1], positions=[SIZE + 1]), ALPHA).subunits) == 1


@pytest.mark.parametrize(("positions", "expected"), [([1], 2), ([SIZE + 1], 1)])
def test_a_duplex_connects_the_aligned_residues_that_touch_it(positions, expected):
    graph = assembly("aanm", [(0, 2), (2, 3), (3, 1)], positions)
    strands = {k: graph.members[k]._replace(is_nucleic=True) for k in (2, 3)}
    assert len(match(replace(graph, members=graph.members | strands), ALPHA).subunits) == expected


def test_templates_are_compared_in_the_numbering_of_the_query():
    first = match(assembly("aa", RING[:1]), ALPHA)
    shifted = match(assembly("cc", RING[:1], positions=(11, 12, 13)), {"c": [hit(start=10)]})
    other = match(assembly("aa", RING[:1], positions=(11, 12, 13)), ALPHA)
    assert geometry.score_table([shifted.graph, other.graph], [first.graph]).ravel().tolist() == [1, 0]


def test_only_a_chain_with_room_for_two_sequences_is_a_fusion():
    assert fused_sequences([ALPHA, BETA]) == set()
    assert fused_sequences([ALPHA, {"a": [hit(30, SIZE)], "b": [hit(30)]}]) == {"a"}


def test_more_templates_than_seeds_get_the_same_geometries(monkeypatch):
    modes = np.sort(np.random.default_rng(0).integers(0, 6, 60))
    graphs = [match(assembly("aa", RING[:1], range(5 * mode, 5 * mode + 5)), ALPHA).graph for mode in modes]
    expected = np.searchsorted(modes, modes).tolist()
    assert geometry.cluster_geometries(graphs, 0.5).tolist() == expected
    monkeypatch.setattr(geometry, "SEED_CHAINS", 0)
    assert geometry.cluster_geometries(graphs, 0.5).tolist() == expected
