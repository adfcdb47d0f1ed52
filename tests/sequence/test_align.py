import numpy as np
import pytest

from qsdb.errors import InputError
from qsdb.sequence.align import MAX_LENGTH, align
from qsdb.sequence.alphabet import BLOSUM62, encode
from tests.synthetic import random_sequence


def gotoh(first, second):
    a, b = encode(first), encode(second)
    best = np.zeros((len(a) + 1, len(b) + 1))
    down, across = np.full_like(best, -np.inf), np.full_like(best, -np.inf)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            down[i, j] = max(down[i - 1, j] - 1, best[i - 1, j] - 11)
            across[i, j] = max(across[i, j - 1] - 1, best[i, j - 1] - 11)
            best[i, j] = max(best[i - 1, j - 1] + BLOSUM62[a[i - 1], b[j - 1]], down[i, j], across[i, j])
    return max(best[-1].max(), best[:, -1].max())


def variant(rng, sequence):
    for _ in range(rng.integers(0, 6)):
        at = rng.integers(0, len(sequence) + 1)
        sequence = sequence[:at] + random_sequence(rng, rng.integers(0, 8)) + sequence[at + rng.integers(0, 8) :]
    return sequence or "A"


@pytest.mark.parametrize("seed", range(60))
def test_the_band_holds_the_best_alignment(seed):
    rng = np.random.default_rng(seed)
    first = random_sequence(rng, rng.integers(1, 70))
    second = variant(rng, first) if seed % 5 else random_sequence(rng, rng.integers(1, 70))
    forward, backward = align(first, second), align(second, first)
    assert forward.score == gotoh(first, second)
    pairs = [(i, j) for i, j in enumerate(forward.mapping) if j >= 0]
    assert pairs == [(i, j) for j, i in enumerate(backward.mapping) if i >= 0]
    assert forward.identical == sum(first[i] == second[j] for i, j in pairs)


def test_a_deletion_shifts_the_rest():
    assert align("MKWVTFYHDEQWCPNLR", "MKWVTFYEQWCPNLR").mapping.tolist() == [*range(7), -1, -1, *range(7, 15)]


def test_unknown_residues_match_nothing():
    assert align("X" * 30, "X" * 31).aligned == 0
    assert align("MKWVTXFYHDE", "MKWVTXFYHDEQ").mapping[5] == -1


def test_the_length_limit():
    with pytest.raises(InputError, match="over the limit"):
        align("A" * (MAX_LENGTH + 1), "A")
