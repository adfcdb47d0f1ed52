"""Peptides and nucleic acids among the chains."""

from dataclasses import replace

import numpy as np
import pytest

from qsdb.errors import InputError
from qsdb.scoring.graph import graph_of
from qsdb.scoring.qs import score_against
from qsdb.structure.operators import apply
from qsdb.structure.recipes import as_deposited
from tests.brute_force import brute_force
from tests.synthetic import bead_chain, copies_of, placed_chains, random_motion, random_sequence, turn

PALINDROME = "CGCGAATTCGCG"
OPERATOR = "AATTGTGAGCGGATAACAATT"


def strand(chain_id, bases, points, positions=None):
    return replace(bead_chain(chain_id, "", points, positions), kind="nucleic_acid", nucleotides=bases)


def graph(chains, assembly=None):
    return graph_of(chains, assembly or as_deposited(chains), [True] * len(chains))


def score(first, second, **options):
    return score_against(graph(second), [graph(first)], **options)[0]


def bound(make, sequence, start=0):
    """A protein with a chain along it, whose first residue is at place `start` of the site."""
    rng = np.random.default_rng(0)
    protein = bead_chain("A", random_sequence(rng, 60), rng.normal(size=(60, 3)) * 6)
    site = rng.normal(size=(60, 3)) * 4 + (9, 0, 0)
    return [protein, make("B", sequence, site[start : start + len(sequence)])]


@pytest.mark.parametrize("seed", range(30))
def test_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    kinds = [
        (bead_chain, random_sequence(rng, 24)),
        (bead_chain, random_sequence(rng, 7)),
        (strand, PALINDROME),
        (strand, "".join(rng.choice(list("ACGU"), 9))),
    ]
    shapes = [rng.normal(size=(len(sequence), 3)) * 4 for _, sequence in kinds]

    def heap(size):
        chains = []
        for k, kind in enumerate(rng.permutation([0, 1, 2, 3, 2, *rng.integers(0, 4, size - 5)])):
            (make, sequence), points = kinds[kind], apply(random_motion(rng, 8), shapes[kind])
            kept = np.flatnonzero(rng.random(len(sequence)) > 0.1)
            chains.append(make(str(k), sequence, points[kept], kept))
        return chains

    small, large = map(heap, sorted(rng.integers(5, 9, 2)))
    expected = brute_force(small, large)
    assert expected > 0.01
    assert score(small, large).qs_global == pytest.approx(expected, abs=5e-5)
    assert score(large, small).qs_global == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("entry_id", ["1lcd", "4zhl", "4e43"])
def test_real_entries_equal_brute_force(sample_structure, entry_id):
    rng = np.random.default_rng(0)
    chains = sample_structure(entry_id).chains
    moved = [replace(chain, cb=chain.cb + rng.normal(size=3) * 2.5) for chain in chains[::-1]]
    expected = brute_force(chains, moved)
    assert 0.2 < expected < 0.95
    assert score(chains, moved).qs_global == pytest.approx(expected, abs=5e-5)


def test_the_strands_of_a_palindrome_change_places_where_that_scores_more():
    protein, first = bound(strand, PALINDROME)
    duplex = placed_chains([first], copies_of([turn(0), turn(180, "x")]))
    renamed = [replace(duplex[1], chain_id="0"), replace(duplex[0], chain_id="1")]
    found = score([protein, *duplex], [protein, *renamed])
    assert (found.qs_global, found.mapping) == (1, {"A": "A", "0": "1", "1": "0"})
    assert score([protein, *duplex], [protein, *renamed], mapping={"A": "A", "0": "0", "1": "1"}).qs_global < 0.8
    by_operator = graph([first], copies_of([turn(0), turn(180, "x")]))
    assert score_against(by_operator, [graph(renamed)])[0].qs_global == 1


@pytest.mark.parametrize(
    ("make", "first", "second", "start"),
    [
        (strand, OPERATOR, OPERATOR.replace("T", "U"), 0),
        (strand, OPERATOR, OPERATOR[3:15], 3),
        (strand, OPERATOR, "GAGC", 6),
        (strand, OPERATOR, OPERATOR.replace("GAGCG", "GNGTG"), 0),
        (strand, "GATCCA", "GATTCA", 0),
        (bead_chain, "LLFGYPVYV", "LGYGFVNYI", 0),  # both bind one T cell receptor on one MHC
        (bead_chain, "SIINFEKL", "SIIGFEKL", 0),
        (bead_chain, "GASPAS", "GASAAS", 0),
        (bead_chain, "MEEPQSDPSVEPPLSQETFSDLWKLLPEN", "ETFSDLWKL", 16),
        (bead_chain, "MEEPQDPVEPPLAASAVAWKLLPEN", "AASAVA", 12),
        (bead_chain, "XTSFXEYWXLLX", "TSFXEYWXLL", 1),
    ],
)
def test_related_chains_pair_in_register(make, first, second, start):
    whole, part = bound(make, first), bound(make, second, start)
    kept = np.arange(start, start + len(second))
    whole[1] = make("B", first, whole[1].cb[kept], kept)
    for found in (score(whole, part), score(part, whole)):
        assert (found.qs_global, found.mapping) == (1, {"A": "A", "B": "B"})


def test_a_capped_peptide_pairs_with_itself_in_another_shape():
    protein, peptide = bound(bead_chain, "XAXXGX")
    assert score([protein, peptide], [protein, replace(peptide, cb=peptide.cb * (1, 1.1, 1.1))]).qs_global > 0.8


@pytest.mark.parametrize("length", [6, 9, 15])
def test_unrelated_peptides_seldom_pair(length):
    rng = np.random.default_rng(0)
    graphs = [graph(bound(bead_chain, random_sequence(rng, length))) for _ in range(60)]
    found = [each for reference in graphs[:30] for each in score_against(reference, graphs[30:])]
    assert np.mean(["B" in each.mapping for each in found]) < 0.1


def test_nucleic_acids_pair_with_nucleic_acids_alone():
    dna, peptide = bound(strand, "GATTACAGATTACA"), bound(bead_chain, "GATTACAGATTACA")
    for options in ({}, {"by_position": True}):
        assert score(dna, peptide, **options).mapping == {"A": "A"}
        with pytest.raises(InputError, match="only one is a nucleic acid"):
            score(dna, peptide, mapping={"A": "A", "B": "B"}, **options)


@pytest.mark.parametrize(("make", "first", "second"), [(strand, "A" * 9, "C" * 9), (bead_chain, "G" * 9, "LLFIYPVYV")])
def test_unrelated_chains_pair_at_the_users_word(make, first, second):
    first, second = bound(make, first), bound(make, second)
    assert score(first, second).mapping == {"A": "A"}
    assert score(first, second, by_position=True).qs_global == 1
    assert score(first, second, mapping={"A": "A", "B": "B"}).qs_global == 1


def test_strands_that_differ_by_an_unobserved_end_may_change_places():
    protein, first = bound(strand, PALINDROME)
    second = replace(first, chain_id="C", cb=apply(turn(180, "x"), first.cb))

    def shortened(chain):
        return strand(chain.chain_id, PALINDROME[:-1], chain.cb[:-1])

    found = score([protein, shortened(first), second], [protein, first, shortened(second)])
    assert found.mapping == {"A": "A", "B": "B", "C": "C"} and found.qs_best == 1


@pytest.mark.parametrize("kinds", ["protein and RNA", "peptide"])
def test_length_alone_does_not_lower_a_filament(kinds):
    rng = np.random.default_rng(0)
    length = 8 if kinds == "peptide" else 24
    chains = [bead_chain("A", random_sequence(rng, length), rng.normal(size=(length, 3)) * 4 + (16, 0, 0))]
    if kinds != "peptide":
        chains.append(strand("R", "GAAGAA", rng.normal(size=(6, 3)) * 2 + (8, 0, 0)))
    steps = [turn(50 * k, shift=(0, 0, 2.5 * k)) for k in range(30)]
    long, short = (graph(chains, copies_of(steps[:count], len(chains))) for count in (30, 14))
    assert score_against(long, [short])[0].qs_global == 1
