"""What the features need of a chain on its own, computed once for all its interfaces."""

from dataclasses import dataclass

import numpy as np

from qsdb.interface.atoms import ANION, APOLAR, BACKBONE, CATION, HYDROPHOBIC, RING
from qsdb.interface.surface import Surface, chain_surface
from qsdb.kernels import kernel
from qsdb.structure.model import Chain
from qsdb.structure.secondary import HELIX, STRAND, secondary_structure

# Bahadur et al. 2004: the log of each residue's share of biological interfaces over its share of surfaces.
PROPENSITIES = np.array(
    [
        *(-0.03, -0.02, -0.06, -0.31, 0.34, -0.16, -0.35, -0.21, 0.21, 0.34),
        *(0.39, -0.41, 0.59, 0.50, -0.09, -0.05, -0.05, 0.35, 0.33, 0.22, 0.0),
    ]
)
NEIGHBOUR_DISTANCE = 10.0  # Å between Cβ atoms
MIN_B_SPREAD = 0.5  # Å²; B-factors that vary less than this say nothing

_FLAGS = {"apolar": APOLAR, "hydrophobic": HYDROPHOBIC, "backbone": BACKBONE, "cation": CATION, "anion": ANION}
_FLAGS |= {"aromatic": RING}
_FLAG_TABLE = np.arange(256)[:, None] & np.array([*_FLAGS.values()]) > 0
_OF_RESIDUES = ("propensity", "terminal", "neighbours", "distant_neighbours", "loose", "exposure", "helix", "strand")
PROPERTIES = (*_FLAGS, *_OF_RESIDUES, "b_score", "b_rank", "b_log")


@dataclass(frozen=True, eq=False)
class Profile:
    surface: Surface
    secondary: np.ndarray  # (R,), as `secondary_structure` gives it
    properties: np.ndarray  # (A, len(PROPERTIES)) float32; those of B-factors are NaN where these are not used
    surface_means: np.ndarray  # of the properties, weighted by accessible area
    area: float
    gyration: float  # radius, in Å


def chain_profile(chain: Chain, *, use_b_factors: bool) -> Profile:
    surface = chain_surface(chain)
    secondary = secondary_structure(chain)
    neighbours, distant = _count_neighbours(np.ascontiguousarray(chain.cb.T, np.float32))
    order = np.arange(len(neighbours))
    is_terminal = np.minimum(order, order[::-1]) < 10
    residues = [PROPENSITIES[chain.residue_types], is_terminal, neighbours, distant, distant < 3]
    residues += [surface.relative_areas, secondary == HELIX, secondary == STRAND]
    properties = np.full((len(chain.xyz), len(PROPERTIES)), np.nan, np.float32)
    properties[:, : len(_FLAGS)] = _FLAG_TABLE.take(surface.chemistry, 0)
    properties[:, len(_FLAGS) : -3] = np.array(residues, np.float32).T.take(chain.atom_residues, 0)
    b_factors = chain.b_factors
    if use_b_factors and (spread := b_factors.std()) > MIN_B_SPREAD:
        values, which, counts = np.unique(b_factors, return_inverse=True, return_counts=True)
        ranks = (counts.cumsum() - counts / 2) / len(b_factors)
        logs = np.log(np.maximum(values, 1))
        properties[:, -3] = (b_factors - b_factors.mean()) / spread
        properties[:, -2] = ranks[which]
        properties[:, -1] = (logs - logs[np.abs(ranks - 0.5).argmin()])[which]
    area = max(float(surface.atom_areas.sum()), 1.0)
    centre = chain.cb.mean(axis=0)
    gyration = float(np.sqrt(((chain.cb - centre) ** 2).sum() / len(chain.cb)))
    return Profile(surface, secondary, properties, surface.atom_areas @ properties / area, area, max(gyration, 1.0))


@kernel(fastmath=True)
def _count_neighbours(cb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each residue's neighbours in space, and those of them over five residues away. `cb` is (3, R)."""
    xs, ys, zs = cb[0], cb[1], cb[2]
    neighbours, distant = np.empty(len(xs), np.int32), np.empty(len(xs), np.int32)
    for i in range(len(xs)):
        near = far = 0
        for j in range(len(xs)):
            is_near = (xs[j] - xs[i]) ** 2 + (ys[j] - ys[i]) ** 2 + (zs[j] - zs[i]) ** 2 < NEIGHBOUR_DISTANCE**2
            near += is_near
            far += is_near & (abs(i - j) > 5)
        neighbours[i] = near - 1
        distant[i] = far
    return neighbours, distant
