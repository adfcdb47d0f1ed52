import numpy as np
import pytest

from qsdb.errors import InputError
from qsdb.learning.folds import family_folds, sequence_families, splits
from qsdb.sequence.alphabet import LETTERS


@pytest.mark.parametrize("seed", range(5))
def test_folds_are_even_and_never_split_a_family(seed):
    families = np.random.default_rng(seed).integers(0, 60, 500)
    folds = family_folds(families, 5, seed=seed)
    assert np.ptp(np.bincount(folds)) <= np.bincount(families).max()
    for train, test in splits(folds):
        assert not set(families[train]) & set(families[test])
        assert sorted([*train, *test]) == list(range(500))


def test_too_few_families():
    with pytest.raises(InputError, match="3 folds need 3 families"):
        family_folds(["a", "b", "a"], 3)


def test_families_join_homologues_shared_chains_and_named_rows():
    rng = np.random.default_rng(0)
    a, b, c, d, e = ("".join(rng.choice(list(LETTERS), 150)) for _ in range(5))
    homologue = "".join(letter if rng.random() < 0.6 else "A" for letter in a)
    found = sequence_families([[a], [homologue, b], [b], [c], [d], [e]], [None, None, None, "x", "x", None])
    assert len({*found[:3]}) == len({*found[3:5]}) == 1
    assert len({*found}) == 3
