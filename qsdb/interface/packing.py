"""How closely an interface is packed. Points come as (3, N) float32, so that loops over them are vectorised."""

import numpy as np

from qsdb.interface.surface import count_bits
from qsdb.kernels import kernel

MIN_GAP_RADIUS = 1.0  # Å, as in SURFNET
DENSITY_DISTANCE = 12.0
MAX_DEPTH = 10.0

_ALL = np.uint64(2**64 - 1)


@kernel(fastmath=True, inline="always")
def _squared(points: np.ndarray, k: int, x: np.float32, y: np.float32, z: np.float32) -> np.float32:
    return (points[0, k] - x) ** 2 + (points[1, k] - y) ** 2 + (points[2, k] - z) ** 2


@kernel(fastmath=True)
def depths(points: np.ndarray, exposed: np.ndarray) -> np.ndarray:
    """Each point's distance from the nearest exposed one, up to MAX_DEPTH."""
    found = np.empty(points.shape[1])
    for i in range(len(found)):
        x, y, z = points[0, i], points[1, i], points[2, i]
        least = _bits(MAX_DEPTH**2)
        for k in range(exposed.shape[1]):
            least = min(least, _bits(_squared(exposed, k, x, y, z)))
        found[i] = np.sqrt(np.int32(least).view(np.float32))
    return found


@kernel(fastmath=True)
def count_dense_pairs(points: np.ndarray) -> int:
    """Ordered pairs of different points within 12 Å: the sum behind Bahadur's local density."""
    count = 0
    for i in range(points.shape[1]):
        x, y, z = points[0, i], points[1, i], points[2, i]
        for k in range(points.shape[1]):
            count += _squared(points, k, x, y, z) < np.float32(DENSITY_DISTANCE**2)
    return count - points.shape[1]


@kernel(fastmath=True)
def largest_patch(points: np.ndarray, weights: np.ndarray, link: float) -> float:
    """The weight of the heaviest set of points that steps under `link` Å connect."""
    waiting = np.arange(len(weights))
    largest = 0.0
    done = reached = 0  # waiting[:done] are expanded, and waiting[done:reached] are in the patch but not yet expanded
    while done < len(weights):
        reached += 1
        weight = 0.0
        while done < reached:
            i = waiting[done]
            x, y, z = points[0, i], points[1, i], points[2, i]
            for k in range(reached, len(weights)):
                if _squared(points, waiting[k], x, y, z) < link**2:
                    waiting[reached], waiting[k] = waiting[k], waiting[reached]
                    reached += 1
            done, weight = done + 1, weight + weights[i]
        largest = max(largest, weight)
    return largest


@kernel(fastmath=True)
def gaps(points: np.ndarray, radii: np.ndarray, is_exposed: np.ndarray, split: int) -> tuple[int, np.ndarray]:
    """The volume in Å³ of the gaps between the atoms before `split` and those after, and exposed atoms' clearances.

    As in SURFNET (Laskowski 1995), a sphere is put midway between two atoms' surfaces and shrunk until it overlaps no
    atom, and the spheres' union is measured on a grid. Here each exposed atom is paired with its nearest partner alone.
    """
    size = len(radii)
    clearances = np.zeros(size)
    filled = np.zeros((128, 128, 2), np.uint64)  # a bit for each Å³, wrapping around
    volume = 0
    for i in range(size):
        if not is_exposed[i]:
            continue
        x, y, z = points[0, i], points[1, i], points[2, i]
        start, stop = (split, size) if i < split else (0, split)
        space, j = _nearest(points, radii, start, stop, x, y, z)
        clearances[i] = clearance = space - radii[i]
        if clearance < 2 * MIN_GAP_RADIUS:
            continue
        step = np.float32((radii[i] + clearance / 2) / (space + radii[j]))
        x, y, z = x + step * (points[0, j] - x), y + step * (points[1, j] - y), z + step * (points[2, j] - z)
        radius = _nearest(points, radii, 0, size, x, y, z)[0]
        if radius < MIN_GAP_RADIUS:
            continue
        for u in range(int(np.ceil(x - radius)), int(np.ceil(x + radius))):
            for v in range(int(np.ceil(y - radius)), int(np.ceil(y + radius))):
                half = np.sqrt(max(radius**2 - (u - x) ** 2 - (v - y) ** 2, 0))
                low, high = int(np.ceil(z - half)), int(np.ceil(z + half))
                for word in range(low >> 6, (high + 63) >> 6):
                    run = _ALL >> np.uint64(max(64 * word + 64 - high, 0)) & _ALL << np.uint64(max(low - 64 * word, 0))
                    volume += count_bits(run & ~filled[u & 127, v & 127, word & 1])
                    filled[u & 127, v & 127, word & 1] |= run
    return volume, clearances


@kernel(fastmath=True, error_model="numpy")
def _nearest(
    points: np.ndarray, radii: np.ndarray, start: int, stop: int, x: float, y: float, z: float
) -> tuple[float, int]:
    """The distance from (x, y, z) to the nearest surface of an atom in a range, and that atom."""
    least = np.int64(2**63 - 1)  # the distance's bits, and after them the atom's
    for k in range(np.uint64(start), np.uint64(stop)):  # unsigned, or indexes would be checked for wrapping around
        space = np.sqrt(_squared(points, k, x, y, z)) + np.float32(2) - radii[k]  # kept positive
        least = min(least, np.int64(_bits(space)) << 32 | np.int64(k))
    return float(np.int32(least >> 32).view(np.float32)) - 2, int(least & 0xFFFFFFFF)


@kernel(inline="always")
def _bits(value: float) -> np.int32:
    """Positive float32 values sort as their bits do, and only an integer minimum is vectorised."""
    return np.float32(value).view(np.int32)
