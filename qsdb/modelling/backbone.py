"""Stretches of backbone from their torsions: sampling phi and psi, and closing a stretch on its far anchor."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.modelling.draft import GLYCINE, PROLINE
from qsdb.modelling.geometry import unit
from qsdb.modelling.residues import C_N, C_N_CA, C_O, CA_C, CA_C_N, CA_C_O, N_CA, N_CA_C
from qsdb.structure.model import CA, CB, C, N, O

CLOSED = 0.15  # Å, root mean square over the anchor's N, Cα and C; the relaxation takes up the rest
_CLOSING_STEPS = 12

# The Ramachandran plot of loops as six basins: phi, psi, their standard deviations, and a rough share.
_BASINS = np.array(
    [
        [  # any other residue
            [-63, -42, 11, 12, 0.3], [-90, -5, 17, 19, 0.16], [-70, 143, 13, 17, 0.24],
            [-120, 138, 21, 21, 0.22], [-90, 80, 14, 28, 0.03], [57, 38, 9, 13, 0.05],
        ],
        [  # before proline
            [-55, -45, 9, 9, 0.1], [-70, 145, 13, 17, 0.42], [-125, 145, 20, 16, 0.25],
            [-100, 115, 20, 14, 0.14], [-132, 80, 13, 16, 0.08], [55, 85, 8, 12, 0.01],
        ],
        [  # glycine
            [-65, -35, 15, 20, 0.19], [85, 0, 15, 20, 0.35], [62, 35, 10, 14, 0.08],
            [90, 180, 25, 25, 0.14], [-85, 170, 25, 25, 0.16], [180, 180, 25, 22, 0.08],
        ],
        [  # proline
            [-57, -35, 8, 11, 0.25], [-70, -18, 9, 12, 0.13], [-58, 140, 8, 12, 0.3],
            [-72, 155, 9, 14, 0.27], [-82, 170, 8, 14, 0.03], [-80, 60, 6, 16, 0.02],
        ],
    ]
)  # fmt: skip
_MEANS, _SPREADS, _SHARES = np.radians(_BASINS[..., :2]), np.radians(_BASINS[..., 2:4]), _BASINS[..., 4]


def ramachandran_classes(types: np.ndarray) -> np.ndarray:
    return np.select([types == PROLINE, types == GLYCINE, np.append(types[1:], 0) == PROLINE], [3, 2, 1], 0)


def sample_torsions(classes: np.ndarray, trials: int, rng: np.random.Generator) -> np.ndarray:
    """Phi and psi (trials, n, 2), drawn from each residue's basins."""
    basins = (rng.random((trials, len(classes), 1)) > _SHARES[classes].cumsum(axis=1)[:, :-1]).sum(axis=2)
    return _MEANS[classes, basins] + _SPREADS[classes, basins] * rng.normal(0, 0.7, (trials, len(classes), 2))


def torsion_energies(classes: np.ndarray, torsions: np.ndarray) -> np.ndarray:
    """Minus the logarithm of the density (..., n), about 0 in a well-filled basin and at most 12."""
    offsets = ((torsions[..., None, :] - _MEANS[classes] + np.pi) % (2 * np.pi) - np.pi) / _SPREADS[classes]
    heights = _SHARES[classes] / _SPREADS[classes].prod(axis=-1) / 4
    return -np.log((heights * np.exp(-0.5 * (offsets**2).sum(axis=-1))).sum(axis=-1) + np.exp(-12))


def close(torsions: np.ndarray, mobility: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Those of the trials (T, n, 2) that damped least squares can bend until residue n lies on `last`, so bent.

    `first` and `last` are N, Cα and C of the anchors. `mobility` (n, 2) says how freely each torsion turns.
    """
    torsions, weights = torsions.copy(), mobility.ravel()
    for step in range(_CLOSING_STEPS):
        xyz = build_backbones(torsions, first)
        error = (last - xyz[:, -1, :3]).reshape(-1, 9, 1)
        jacobian = _jacobians(xyz)
        weighted = jacobian * weights
        normal = weighted @ jacobian.transpose(0, 2, 1) + np.eye(9) * (0.02 + 4 * 0.5**step)
        change = (weighted.transpose(0, 2, 1) @ np.linalg.solve(normal, error))[..., 0]
        change *= np.minimum(1, 0.6 / (np.abs(change).max(axis=1, keepdims=True) + 1e-9))
        torsions += change.reshape(torsions.shape)
    misses = ((build_backbones(torsions, first)[:, -1, :3] - last) ** 2).sum(axis=(1, 2))
    return torsions[misses < 3 * CLOSED**2]


def carbonyl_oxygens(ca: np.ndarray, c: np.ndarray, next_n: np.ndarray) -> np.ndarray:
    return c + C_O * unit(unit(c - ca) + unit(c - next_n))


@kernel
def build_backbones(torsions: np.ndarray, first: np.ndarray) -> np.ndarray:
    """N, Cα, C, O and Cβ (T, n, 5, 3) with trans peptides, from phi and psi (T, n, 2) and the first N, Cα and C."""
    xyz = np.empty((len(torsions), torsions.shape[1], 5, 3))
    for trial in range(len(torsions)):
        for k in range(torsions.shape[1]):
            here, phi, psi = xyz[trial, k], torsions[trial, k, 0], torsions[trial, k, 1]
            if k:
                before = xyz[trial, k - 1]
                _extend(before[N], before[CA], before[C], C_N, CA_C_N, torsions[trial, k - 1, 1], here[N])
                _extend(before[CA], before[C], here[N], N_CA, C_N_CA, np.pi, here[CA])
                _extend(before[C], here[N], here[CA], CA_C, N_CA_C, phi, here[C])
            else:
                for atom in range(3):
                    for axis in range(3):
                        here[atom, axis] = first[atom, axis]
            _extend(here[N], here[CA], here[C], C_O, CA_C_O, psi + np.pi, here[O])
            _extend(here[C], here[N], here[CA], 1.53, 1.929, -2.14, here[CB])
    return xyz


@kernel(fastmath=True)
def _extend(
    a: np.ndarray, b: np.ndarray, c: np.ndarray, length: float, angle: float, torsion: float, d: np.ndarray
) -> None:
    """Put `d` at that length from `c`, angle from `b` and torsion from `a`."""
    ux, uy, uz = c[0] - b[0], c[1] - b[1], c[2] - b[2]
    scale = 1 / np.sqrt(ux * ux + uy * uy + uz * uz + 1e-12)
    ux, uy, uz = ux * scale, uy * scale, uz * scale
    vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    nx, ny, nz = vy * uz - vz * uy, vz * ux - vx * uz, vx * uy - vy * ux
    across = length * np.sin(angle) / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-12)
    along, within, out = -length * np.cos(angle), across * np.cos(torsion), across * np.sin(torsion)
    d[0] = c[0] + along * ux + within * (ny * uz - nz * uy) + out * nx
    d[1] = c[1] + along * uy + within * (nz * ux - nx * uz) + out * ny
    d[2] = c[2] + along * uz + within * (nx * uy - ny * ux) + out * nz


@kernel
def _jacobians(xyz: np.ndarray) -> np.ndarray:
    """How the last residue's N, Cα and C move as each phi and psi turns: (T, 9, 2n)."""
    jacobians = np.empty((len(xyz), 9, 2 * xyz.shape[1]))
    for trial in range(len(xyz)):
        for column in range(2 * xyz.shape[1]):
            start, end = xyz[trial, column // 2, column % 2], xyz[trial, column // 2, column % 2 + 1]
            length = CA_C if column % 2 else N_CA
            for atom in range(3):
                point = xyz[trial, -1, atom]
                for axis in range(3):
                    j, k = (axis + 1) % 3, (axis + 2) % 3
                    turn = (end[j] - start[j]) * (point[k] - end[k]) - (end[k] - start[k]) * (point[j] - end[j])
                    jacobians[trial, 3 * atom + axis, column] = turn / length
    return jacobians
