from itertools import product

import numpy as np

from qsdb.learning import splits
from qsdb.sequence.align import align
from qsdb.sequence.alphabet import LETTERS
from tests.synthetic import random_sequence

TAG = "MGSSHHHHHHSSGLVPRGSHM"


def drifted(rng, sequence, share):
    return "".join(rng.choice(list(LETTERS)) if rng.random() < share else letter for letter in sequence)


def closest_across(entries, is_test):
    sides = [{s for entry, side in zip(entries, is_test, strict=True) for s in entry if side == k} for k in (0, 1)]
    return max(align(a, b).identical / min(len(a), len(b)) for a, b in product(*sides))


def test_chains_of_relatives_and_shared_subunits_stay_on_one_side():
    rng, entries = np.random.default_rng(0), []
    for _ in range(10):
        line = [random_sequence(rng, 120)]
        for _ in range(3):  # the ends of the line are under 30% identical, so no one representative covers it
            line.append(drifted(rng, line[-1], 0.45))
        partner, peptide = random_sequence(rng, 120), random_sequence(rng, 9)
        entries += [*([each] for each in line), [drifted(rng, line[0], 0.2), partner], [partner[:70], peptide]]
        entries += [[random_sequence(rng, 120), peptide]]
    entries += [[TAG + random_sequence(rng, 15)], [TAG + random_sequence(rng, 15)], []]
    groups, is_test = splits.split_entries(entries, test_share=0.3, identity=0.3)
    assert (groups[:70].reshape(10, 7) == groups[:70:7, None]).all() and len(set(groups)) == 13
    assert 15 <= is_test.sum() <= 22
    assert closest_across([entry[:1] for entry in entries[:70]], is_test[:70]) < 0.3
    assert closest_across([entry[:1] for entry in entries[:70]], rng.permutation(is_test[:70])) > 0.5


def test_near_relatives_do_not_hide_distant_ones(monkeypatch):
    rng, entries = np.random.default_rng(1), []
    for _ in range(4):
        first = random_sequence(rng, 120)
        entries += [[drifted(rng, root, 0.05)] for root in (first, drifted(rng, first, 0.5)) for _ in range(4)]
    monkeypatch.setattr(splits, "MAX_HITS", 3)
    groups, is_test = splits.split_entries(entries, test_share=0.65, identity=0.3)
    assert is_test.sum() == 16 and len(set(groups[is_test])) == 2  # five subfamilies would fit, but two families do
    assert closest_across(entries, is_test) < 0.3
