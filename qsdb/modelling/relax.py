"""Relaxing clashes and strained bonds with OpenMM, on heavy atoms, with the symmetry copies as virtual sites."""

from typing import Any

import numpy as np
import openmm
from scipy.spatial import KDTree

from qsdb.modelling.draft import PROLINE, Draft, Origin
from qsdb.modelling.geometry import dihedrals
from qsdb.modelling.residues import C_N, C_N_CA, C_O, CA_C_N, CA_C_O, O_C_N, RADII, shape
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, N, O
from qsdb.structure.operators import apply

DISULPHIDE = 3.0  # Å under which two cysteines' sulphurs are taken to be bonded

# OpenMM's minimiser assumes no units, so lengths stay in Å. Stiffnesses are per Å² or per radian², and are kept within
# a small range of each other, which is what makes the minimiser converge in few steps.
_BOND, _ANGLE, _RIGID, _OMEGA, _ROTATABLE, _REPULSION, _TETHER = 300.0, 250.0, 150.0, 60.0, 6.0, 15.0, 3.0
_CUTOFF = 2 * RADII.max()
_IMAGE_REACH = 8.0  # Å; atoms of copies that start further from every unit are left out
_MAX_STEPS = 120
_TOLERANCE = 0.1  # root mean square force

_CD, _SG, _OXT = (ATOM_NAMES.index(name) for name in ("CD", "SG", "OXT"))

Terms = list[tuple[np.ndarray, Any]]  # particles (M, 2 to 4), and their ideal value or values


def relax(draft: Draft) -> None:
    """Minimise a soft repulsion under ideal bonds and angles, with the template's backbone tethered."""
    is_present = ~np.isnan(draft.xyz[..., 0])
    residues, atoms = np.nonzero(is_present)
    index = np.where(is_present, np.cumsum(is_present).reshape(is_present.shape) - 1, -1)
    system = openmm.System()
    for _ in residues:
        system.addParticle(1.0)
    parents, xyz = _add_images(system, draft, draft.xyz[is_present], residues)
    bonds, angles, torsions = _ideal_geometry(draft, index, xyz)
    bridges = _disulphides(xyz, atoms[parents], len(atoms))
    bonds.append((bridges, 2.04))
    ends = np.concatenate([bridges, bridges[bridges[:, 1] < len(atoms), ::-1]])
    angles.append((np.c_[index[residues[ends[:, 0]], CB], ends], np.radians(104)))

    force = openmm.HarmonicBondForce()
    for a, b, length in _rows(bonds):
        force.addBond(a, b, length, _BOND)
    system.addForce(force)
    force = openmm.HarmonicAngleForce()
    for a, b, c, angle in _rows(angles):
        force.addAngle(a, b, c, angle, _ANGLE)
    system.addForce(force)
    force = openmm.PeriodicTorsionForce()
    for stiffness, terms in torsions.items():
        for a, b, c, d, angle in _rows(terms):
            force.addTorsion(a, b, c, d, 1, angle + np.pi, stiffness)
    system.addForce(force)
    force = openmm.CustomExternalForce(f"{_TETHER / 2} * ((x - x0)^2 + (y - y0)^2 + (z - z0)^2)")
    for name in ("x0", "y0", "z0"):
        force.addPerParticleParameter(name)
    tethered = np.flatnonzero((draft.origins[residues] == Origin.TEMPLATE) & np.isin(atoms, (CA, O)))
    for particle, point in zip(tethered.tolist(), xyz[tethered].tolist(), strict=True):
        force.addParticle(particle, point)
    system.addForce(force)
    system.addForce(_repulsion(RADII[atoms[parents]], len(atoms), np.concatenate([pairs for pairs, _ in bonds])))

    # One thread gives the same model every time.
    platform = openmm.Platform.getPlatformByName("CPU")
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform, {"Threads": "1"})
    context.setPositions(xyz)
    openmm.LocalEnergyMinimizer.minimize(context, _TOLERANCE, _MAX_STEPS)
    relaxed = context.getState(positions=True).getPositions(asNumpy=True).value_in_unit(openmm.unit.nanometer)
    draft.xyz[is_present] = relaxed[: len(atoms)]


def _rows(terms: Terms) -> list[tuple]:
    particles = np.concatenate([each for each, _ in terms])
    values = np.concatenate([np.broadcast_to(value, len(each)) for each, value in terms])
    return list(zip(*particles.T.tolist(), values.tolist(), strict=True))


def _add_images(system: Any, draft: Draft, xyz: np.ndarray, residues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add the copies' nearby atoms. For all particles, give the atom that each follows, and its position."""
    tree, parents, positions = KDTree(xyz), [np.arange(len(xyz))], [xyz]
    for unit, operator in draft.images:
        own = np.arange(*np.searchsorted(residues, draft.starts[unit : unit + 2]))
        moved = apply(operator, xyz[own])
        is_near = np.isfinite(tree.query(moved, distance_upper_bound=_IMAGE_REACH)[0])
        vectors = [openmm.Vec3(*row) for row in (*operator[:, :3].tolist(), operator[:, 3].tolist())]
        for parent in own[is_near].tolist():
            system.setVirtualSite(system.addParticle(0.0), openmm.SymmetrySite(parent, *vectors, False))
        parents.append(own[is_near])
        positions.append(moved[is_near])
    return np.concatenate(parents), np.concatenate(positions)


def _ideal_geometry(draft: Draft, index: np.ndarray, xyz: np.ndarray) -> tuple[Terms, Terms, dict[float, Terms]]:
    """Bonds, angles, and torsions by stiffness. `index` (R, atoms) gives each atom's particle."""
    bonds: Terms = []
    angles: Terms = []
    rigid: Terms = []
    rotatable = []
    for code in np.unique(draft.types).tolist():
        kind, own = shape(code), index[(draft.types == code) & (draft.origins != Origin.LEFT_OUT)]
        for terms, ideal in ((bonds, kind.bonds), (angles, kind.angles), (rigid, kind.rigid_torsions)):
            terms += [(own[:, list(key)], value) for key, value in ideal.items()]
        rotatable += [own[:, list(chi)] for chi in kind.chis]

    rows = np.flatnonzero(draft.is_bonded)
    ca, c, o = index[rows, CA], index[rows, C], index[rows, O]
    next_n, next_ca, next_cd = index[rows + 1, N], index[rows + 1, CA], index[rows + 1, _CD]
    is_proline, ends = draft.types[rows + 1] == PROLINE, index[index[:, _OXT] >= 0]
    bonds += [(np.c_[c, next_n], C_N), (ends[:, [C, _OXT]], C_O)]
    angles += [(np.c_[ca, c, next_n], CA_C_N), (np.c_[o, c, next_n], O_C_N), (np.c_[c, next_n, next_ca], C_N_CA)]
    angles += [(np.c_[c, next_n, next_cd][is_proline], np.radians(125)), (ends[:, [CA, C, _OXT]], CA_C_O)]
    angles += [(ends[:, [O, C, _OXT]], O_C_N)]
    rigid += [(np.c_[ca, next_n, c, o], np.pi), (np.c_[c, next_ca, next_n, next_cd][is_proline], np.pi)]
    is_rebuilt = (draft.origins[rows] != Origin.TEMPLATE) | (draft.origins[rows + 1] != Origin.TEMPLATE)
    rotatable += [
        np.c_[index[rows, N], ca, c, next_n][is_rebuilt],
        np.c_[c, next_n, next_ca, index[rows + 1, C]][is_rebuilt],
    ]

    omegas, held = np.c_[ca, c, next_n, next_ca], np.concatenate(rotatable)
    is_trans = np.cos(dihedrals(*xyz[omegas.T])) < 0
    return (
        bonds,
        angles,
        {_RIGID: rigid, _OMEGA: [(omegas, np.pi * is_trans)], _ROTATABLE: [(held, dihedrals(*xyz[held.T]))]},
    )


def _disulphides(xyz: np.ndarray, atoms: np.ndarray, real: int) -> np.ndarray:
    """Pairs of particles (M, 2): sulphurs that are each other's nearest, at least one of them in a unit."""
    sulphurs = np.flatnonzero(atoms == _SG)
    if len(sulphurs) < 2:
        return np.empty((0, 2), int)
    distances, nearest = (each[:, 1] for each in KDTree(xyz[sulphurs]).query(xyz[sulphurs], k=2))
    own = np.arange(len(sulphurs))
    is_bond = (distances < DISULPHIDE) & (nearest[nearest] == own) & (own < nearest) & (sulphurs < real)
    return np.column_stack([sulphurs[is_bond], sulphurs[nearest[is_bond]]])


def _repulsion(radii: np.ndarray, real: int, bonds: np.ndarray) -> Any:
    """A unit and its copy each own half of their overlap, and two copies none."""
    force = openmm.CustomNonbondedForce(f"{_REPULSION / 4} * (real1 + real2) * max(0, radius1 + radius2 - r)^2")
    force.addPerParticleParameter("radius")
    force.addPerParticleParameter("real")
    for particle, radius in enumerate(radii.tolist()):
        force.addParticle((radius, float(particle < real)))
    force.createExclusionsFromBonds(bonds.tolist(), 3)
    force.setNonbondedMethod(force.CutoffNonPeriodic)
    force.setCutoffDistance(_CUTOFF)
    return force
