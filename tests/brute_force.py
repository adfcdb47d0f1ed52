"""The QS-score from its definition, for chains that pair only where their sequences are the same."""

from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist


def distances(chains, length):
    """(chain, chain, position, position); inf where there is no contact."""
    points = np.full((len(chains), length, 3), np.nan)
    for k, chain in enumerate(chains):
        points[k, chain.positions] = chain.cb
    found = np.array([[cdist(a, b) for b in points] for a in points])
    return np.where(found < 12, found, np.inf)


def weight(distance):
    return np.exp(-2 * (np.maximum(distance - 5, 0) / 4.28) ** 2)


def brute_force(small, large, mappings=None):
    """Equation 6 under every mapping, or those given: the best qs_global."""
    length = max(chain.positions[-1] for chain in (*small, *large)) + 1
    first, second = distances(small, length), distances(large, length)
    total = sum(weight(d[i, j]).sum() for d in (first, second) for i, j in combinations(range(len(d)), 2))
    mappings = np.array(mappings or list(permutations(range(len(large)), len(small))))
    is_alike = np.array([[(a.sequence, a.nucleotides) == (b.sequence, b.nucleotides) for b in large] for a in small])
    numerators, denominators = np.zeros(len(mappings)), np.full(len(mappings), total)
    for i, j in combinations(range(len(small)), 2):
        pairs, which = np.unique(mappings[:, i] * len(large) + mappings[:, j], return_inverse=True)
        x, y = divmod(pairs, len(large))
        a, b = np.broadcast_arrays(first[i, j], second[x, y])
        is_shared = np.isfinite(a + b) & (is_alike[i, x] & is_alike[j, y])[:, None, None]
        a, b = np.where(is_shared, a, 99), np.where(is_shared, b, 99)
        nearer = weight(np.minimum(a, b))
        numerators += (nearer * (1 - abs(a - b) / 12)).sum(axis=(1, 2))[which]
        denominators += (nearer - weight(a) - weight(b)).sum(axis=(1, 2))[which]
    return (numerators / denominators).max()
