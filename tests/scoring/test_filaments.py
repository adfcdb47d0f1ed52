"""Pieces of filaments score alike whatever their length; other screws keep theirs."""

from itertools import combinations, permutations

import numpy as np
import pytest

from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against, score_pairs
from qsdb.structure.recipes import as_deposited
from tests.synthetic import bead_chain, copies_of, placed_chains, random_motion, random_sequence, turn

SEQUENCE = random_sequence(np.random.default_rng(0), 40)


def strand(seed=0, offset=4.0):
    """A flat, meandering chain, beside the axis."""
    rng = np.random.default_rng(seed)
    headings = np.pi / 2 + np.cumsum(rng.normal(size=40)) * 0.25
    points = np.column_stack([np.cumsum(3.4 * np.cos(headings)), np.cumsum(3.4 * np.sin(headings)), np.zeros(40)])
    points[:, 2] = rng.normal(size=40) * 0.3
    return points - points[points[:, 0].argmin()] + (offset, 0, 0)


def rod():
    """A long chain that slants along the axis, as in a filamentous phage."""
    along = np.linspace(-1, 1, 40)
    angles = 0.35 * along
    radii = 19 - 7 * along
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 32 * along])
    return points + np.random.default_rng(0).normal(size=(40, 3))


def piece(points, count, twist, rise, strands=1, seed=0, noise=0.0):
    """As a file with no records has it: every copy a chain, in any order and anywhere."""
    rng = np.random.default_rng(seed)
    steps = [turn(twist * k + 360 * s / strands, shift=(0, 0, rise * k)) for k in range(count) for s in range(strands)]
    chains = placed_chains([bead_chain("A", SEQUENCE, points)], copies_of(steps), random_motion(rng))
    for chain in chains:
        chain.cb[:] += rng.normal(size=chain.cb.shape) * noise
    rng.shuffle(chains)
    return assembly_graph(chains, as_deposited(chains))


@pytest.mark.parametrize(
    ("shape", "twist", "rise", "strands", "lengths"),
    [
        (strand(), -1.2, 4.8, 1, (3, 4, 5, 10, 30)),
        (strand(), -1.2, 4.8, 2, (3, 4, 7, 15, 30)),
        (strand(offset=12), -1.2, 4.8, 3, (3, 5, 12)),
        (strand(), 179.4, 2.4, 1, (6, 7, 9, 30)),
        (rod(), 66.7, 2.9, 1, (4, 5, 7, 9, 12, 14, 30)),
    ],
    ids=["fibril", "paired", "triple", "staggered", "phage"],
)
def test_pieces_of_one_filament_score_one(shape, twist, rise, strands, lengths):
    graphs = [piece(shape, length, twist, rise, strands, seed=length) for length in lengths]
    assert all(graph.is_helical for graph in graphs)
    assert score_pairs(graphs, list(permutations(range(len(graphs)), 2))) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("seed", "length", "strands"), [(1, 22, 2), (21, 10, 2), (41, 15, 2), (5, 12, 1), (9, 22, 3)])
def test_equally_long_fibrils_keep_their_layers_in_order(seed, length, strands):
    shape = strand(seed, offset=12 if strands == 3 else 4)
    graphs = [piece(shape, length, -1.2, 4.8, strands, seed=seed + other) for other in (0, 99)]
    assert score_pairs(graphs, [(0, 1)]).min() > 0.999


@pytest.mark.parametrize("seed", range(4))
def test_pieces_made_by_operators_score_one_in_any_order(seed):
    rng = np.random.default_rng(seed)
    chains = [bead_chain("A", SEQUENCE, strand())]
    steps = [[turn(-1.2 * k, shift=(0, 0, 4.8 * k)) for k in rng.permutation(count)] for count in (3, 9, 29, 30, 80)]
    graphs = [assembly_graph(chains, copies_of(each)) for each in steps]
    assert score_pairs(graphs, list(permutations(range(len(graphs)), 2))).min() > 0.999


@pytest.mark.parametrize(("short", "long"), [(3, 5), (3, 30), (5, 10), (10, 12)])
def test_polymorphs_stay_apart(short, long):
    def polymorphs(length):
        repacked = strand() @ turn(180)[:, :3]
        repacked += (4, 0, 0) - repacked[repacked[:, 0].argmin()]
        shapes = [(strand(), 1), (strand(), 2), (repacked, 2), (strand()[np.roll(np.arange(40), 15)] * (1, 0.5, 1), 1)]
        return [piece(shape, length, -1.2, 4.8, strands) for shape, strands in shapes]

    scores = score_pairs(polymorphs(short) + polymorphs(long), [(i, 4 + j) for i in range(4) for j in range(4)])
    is_same = np.eye(4, dtype=bool).ravel()
    assert scores[is_same, 0].min() > 0.999 and scores[~is_same, 0].max() < 0.9


@pytest.mark.parametrize("seed", range(6))
def test_the_search_maximises_the_corrected_score(seed):
    short = piece(strand(seed), 3, -1.2, 4.8, seed=seed, noise=0.6)
    long = piece(strand(seed + seed % 2), 6, 2.0, 4.8, seed=seed + 9, noise=0.6)
    mappings = (dict(zip(short.copy_ids, partners, strict=True)) for partners in permutations(long.copy_ids, 3))
    best = max(score_against(long, [short], mapping=mapping)[0].qs_global for mapping in mappings)
    [found] = score_against(long, [short])
    assert found.qs_global == pytest.approx(best, abs=2e-6)
    assert found.qs_global == found.qs_best < 1


@pytest.mark.parametrize(("twist", "rise"), [(60, 2.0), (120, 24.0)], ids=["spiral ring", "string"])
def test_a_short_screw_that_is_no_filament_keeps_its_length(twist, rise):
    ball = np.random.default_rng(0).normal(size=(40, 3)) * 5 + (20 if twist == 60 else 3, 0, 0)
    graphs = [piece(ball, length, twist, rise) for length in (3, 4, 5)]
    assert all(graph.has_screw and not graph.is_helical for graph in graphs)
    qs_global, qs_best = score_pairs(graphs, list(combinations(range(3), 2))).T
    assert qs_global == pytest.approx([2 / 3, 2 / 4, 3 / 4], abs=0.02) and qs_best.min() > 0.999
