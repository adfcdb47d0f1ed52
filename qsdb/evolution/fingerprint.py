"""PPI fingerprints (Bertoni et al. 2017): an interface's conservation as a function of evolutionary distance.

Values are variabilities, so a negative score means that the interface varies less than the rest of the surface.
NaN stands for no evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qsdb.evolution.alignment import GAP, STATES, Alignment
from qsdb.kernels import kernel

THRESHOLDS = np.arange(20) / 20  # least identity to the query
MIN_COVERAGE = 0.7
MIN_SEQUENCES = 10  # distinct ones at a threshold
MIN_OCCUPANCY = 0.5  # a column that is mostly gaps only looks conserved
MIN_EXPOSURE = 0.05  # of a surface residue
MIN_RESIDUES = 3  # of an interface; the rest of the surface needs twice as many
FINGERPRINT_FEATURES = ("fingerprint_min", "fingerprint_area", "fingerprint_abs_max", "fingerprint_full")


@dataclass(frozen=True, eq=False)
class Conservation:
    """Of L columns or residues, at each of the 20 thresholds."""

    variability: np.ndarray  # (20, L): 1 - normalised relative entropy, so 0 is invariant and 1 is the background
    depths: np.ndarray  # (20,): distinct sequences

    def at(self, columns: np.ndarray) -> "Conservation":
        """For residues with these columns; -1 is no column."""
        return Conservation(np.where(columns >= 0, self.variability[:, columns], np.nan), self.depths)


@dataclass(frozen=True, eq=False)
class ConservedChain:
    """One chain's R residues, and which of them are in the interface."""

    conservation: Conservation  # of the residues
    exposure: np.ndarray  # (R,): relative accessible area in the chain alone
    is_interface: np.ndarray  # (R,) bool
    distances: np.ndarray  # (R, R): from `residue_distances`


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Curves over the 20 thresholds."""

    ratio: np.ndarray  # ln of (1 + interface variability) over (1 + surface variability)
    p_value: np.ndarray  # of that ratio among random patches of the surface
    score: np.ndarray  # ratio × (1 - P)
    depths: np.ndarray
    reason: str | None = None  # why every score is NaN

    @property
    def features(self) -> dict[str, float | None]:
        """The curve's minimum, area, largest absolute value, and value for the whole alignment."""
        curve = self.score[~np.isnan(self.score)]
        if not len(curve):
            return dict.fromkeys(FINGERPRINT_FEATURES)
        values = curve.min(), curve.sum() / len(THRESHOLDS), np.abs(curve).max(), curve[0]
        return dict(zip(FINGERPRINT_FEATURES, map(float, values), strict=True))


def conservation(alignment: Alignment) -> Conservation:
    """Of one chain's alignment. Crop a paired alignment first, since identities differ between its chains."""
    covering = np.flatnonzero(alignment.coverages >= MIN_COVERAGE)
    distinct = np.array(list({alignment.rows[n].tobytes(): n for n in covering}.values()), int)
    levels = np.searchsorted(THRESHOLDS, alignment.identities[distinct] + 1e-9) - 1
    counts = _count_by_level(alignment.rows[distinct], levels)[::-1].cumsum(axis=0)[::-1]
    depths = counts[:, 0].sum(axis=1)
    acids = counts[:, :, :GAP]
    background = np.maximum(acids[0].sum(axis=0), 1) / (acids[0].sum() + GAP)
    occupancy = acids.sum(axis=2)
    shares = acids / np.maximum(occupancy, 1)[:, :, None]
    # Relative entropy is cross-entropy less entropy, so the cross-entropy is its ceiling.
    entropy = -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=2)
    cross_entropy = -shares @ np.log(background)
    is_known = (depths[:, None] >= MIN_SEQUENCES) & (occupancy >= MIN_OCCUPANCY * depths[:, None])
    return Conservation(np.where(is_known, entropy / np.maximum(cross_entropy, 1e-9), np.nan), depths)


def fingerprint(sides: Sequence[ConservedChain], *, seed: int = 0) -> Fingerprint:
    """The mean of the sides' curves. At each threshold, sides with no evidence are left out."""
    curves = np.array([_side_curves(side, seed) for side in sides]).reshape(-1, 3, len(THRESHOLDS))
    ratio, p_value, score = _divide(np.nansum(curves, axis=0), (~np.isnan(curves)).sum(axis=0))
    depths = np.max([np.zeros(len(THRESHOLDS), int), *(side.conservation.depths for side in sides)], axis=0)
    reason = None
    if depths[0] < MIN_SEQUENCES:
        reason = (
            f"too shallow for a fingerprint: it needs {MIN_SEQUENCES} distinct sequences that cover "
            f"{MIN_COVERAGE:.0%} of the query, and has {depths[0]}"
        )
    elif np.isnan(score).all():
        reason = "too few aligned residues in the interface, or on the rest of the surface, for a fingerprint"
    return Fingerprint(ratio, p_value, score, depths, reason)


def core_contrast(residues: Conservation, weights: np.ndarray, is_free: np.ndarray) -> np.ndarray:
    """The weighted residues' mean variability less the free surface's, in standard deviations of the latter.

    With weights that favour buried residues this is akin to EPPIC's core-surface score (Duarte et al. 2012).
    There is one value for each threshold that has the evidence.
    """
    is_known = ~np.isnan(residues.variability)
    is_scored = _has_evidence(is_known[:, weights > 0], is_known[:, is_free])
    values = np.nan_to_num(residues.variability[is_scored])
    is_known = is_known[is_scored]
    mean, square = (values**power @ is_free / is_known[:, is_free].sum(axis=1) for power in (1, 2))
    spread = np.sqrt(np.maximum(square - mean**2, 0)) + 0.02  # a surface that hardly varies gives no large score
    return (values @ weights / (is_known @ weights) - mean) / spread


def no_fingerprint(reason: str) -> Fingerprint:
    return replace(fingerprint([]), reason=reason)


@kernel(fastmath=True)
def residue_distances(xyz: np.ndarray, atom_starts: np.ndarray) -> np.ndarray:
    """(R, R) float32: between the closest atoms; residue r owns xyz[atom_starts[r]:atom_starts[r + 1]]."""
    size = len(atom_starts) - 1
    x, y, z = xyz[:, 0].astype(np.float32), xyz[:, 1].astype(np.float32), xyz[:, 2].astype(np.float32)
    distances = np.zeros((size, size), np.float32)
    nearest = np.empty(len(xyz), np.float32)
    for r in range(size):
        nearest[: atom_starts[r]] = 1e12
        for a in range(atom_starts[r], atom_starts[r + 1]):
            xa, ya, za = x[a], y[a], z[a]
            for b in range(atom_starts[r]):
                nearest[b] = min(nearest[b], (x[b] - xa) ** 2 + (y[b] - ya) ** 2 + (z[b] - za) ** 2)
        for s in range(r):
            least = np.float32(1e12)
            for b in range(atom_starts[s], atom_starts[s + 1]):
                least = min(least, nearest[b])
            distances[r, s] = distances[s, r] = np.sqrt(least)
    return distances


def random_patches(distances: np.ndarray, size: int, seed: int) -> np.ndarray:
    """(S, S) bool: as many connected patches of `size` residues as the surface has residues."""
    random = np.random.default_rng(seed)
    is_adjacent = distances <= _connecting_distance(distances)
    return _grow(is_adjacent, size, random.random((len(distances), 2)))


def tail_probability(samples: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The paper's equation 4 for each column of `samples`: the smaller tail of a Gaussian kernel density estimate."""
    low, lower, upper, high = np.quantile(samples, [0, 0.25, 0.75, 1], axis=0)
    spread = np.minimum(samples.std(axis=0), np.where(upper > lower, (upper - lower) / 1.34, np.inf))
    bandwidth = np.maximum(0.9 * spread * len(samples) ** -0.2, 1e-12)  # Silverman's rule
    first, middle, last = (_mean_normal_cdf((edge - samples) / bandwidth) for edge in (low, values, high))
    return np.where(high > low, np.maximum(np.minimum(middle - first, last - middle), 0), 0.5)


def _side_curves(side: ConservedChain, seed: int) -> np.ndarray:
    """(3, 20): ratio, P-value and score."""
    variability = side.conservation.variability.T
    is_known = ~np.isnan(variability)
    is_surface = (side.exposure > MIN_EXPOSURE) & is_known.any(axis=1)
    inside, outside = is_surface & side.is_interface, is_surface & ~side.is_interface
    is_scored = _has_evidence(is_known[inside].T, is_known[outside].T)
    if not is_scored.any():
        return np.full((3, len(THRESHOLDS)), np.nan)
    weights = is_known * side.exposure[:, None]
    terms = np.nan_to_num(variability) * weights

    def level(members: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.log1p(_divide(members @ terms[among], members @ weights[among]))

    ratio = level(inside[is_surface], is_surface) - level(outside[is_surface], is_surface)
    patches = random_patches(side.distances[np.ix_(outside, outside)], min(inside.sum(), outside.sum() // 2), seed)
    p_value = tail_probability(np.nan_to_num(level(patches, outside) - level(~patches, outside)), ratio)
    return np.where(is_scored, [ratio, p_value, ratio * (1 - p_value)], np.nan)


def _has_evidence(known_inside: np.ndarray, known_outside: np.ndarray) -> np.ndarray:
    return (known_inside.sum(axis=1) >= MIN_RESIDUES) & (known_outside.sum(axis=1) >= 2 * MIN_RESIDUES)


def _divide(total: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return total / np.where(weight > 0, weight, np.nan)


@kernel
def _mean_normal_cdf(scores: np.ndarray) -> np.ndarray:
    means = np.zeros(scores.shape[1])
    for n in range(scores.shape[0]):
        for t in range(scores.shape[1]):
            means[t] += math.erfc(-scores[n, t] / math.sqrt(2)) / (2 * len(scores))
    return means


@kernel
def _count_by_level(rows: np.ndarray, levels: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(THRESHOLDS), rows.shape[1], STATES), np.int64)
    for n in range(rows.shape[0]):
        for i in range(rows.shape[1]):
            counts[levels[n], i, rows[n, i]] += 1
    return counts


@kernel
def _connecting_distance(distances: np.ndarray) -> float:
    """The least cut-off that connects all residues: the longest edge of their minimum spanning tree."""
    reach = distances[0].copy()
    is_joined = np.zeros(len(distances), np.bool_)
    longest = 0.0
    for _ in range(len(distances)):
        nearest = -1
        for r in range(len(distances)):
            if not is_joined[r] and (nearest < 0 or reach[r] < reach[nearest]):
                nearest = r
        longest = max(longest, reach[nearest])
        is_joined[nearest] = True
        for r in range(len(distances)):
            reach[r] = min(reach[r], distances[nearest, r])
    return longest


@kernel
def _grow(is_adjacent: np.ndarray, size: int, draws: np.ndarray) -> np.ndarray:
    """Breadth first. A patch's two draws, from [0, 1), pick its first residue and where its scans start."""
    count = len(is_adjacent)
    patches = np.zeros((len(draws), count), np.bool_)
    queue = np.empty(count, np.int64)
    for p in range(len(draws)):
        queue[0] = int(draws[p, 0] * count)
        offset = int(draws[p, 1] * count)
        members = 1
        patches[p, queue[0]] = True
        for head in range(size):
            for k in range(offset - count, offset):
                if members == size:
                    break
                if is_adjacent[queue[head], k] and not patches[p, k]:
                    patches[p, k] = True
                    queue[members] = k
                    members += 1
    return patches
