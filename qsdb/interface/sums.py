"""The loops behind an interface's features. An interface is too small for a call of numpy to be worth its cost."""

from typing import NamedTuple

import numpy as np

from qsdb.interface.atoms import ACCEPTOR, ANION, APOLAR, BACKBONE, CATION, DONOR, HYDROPHOBIC, RING
from qsdb.interface.burial import CONTACT_PAIR, HYDROGEN_BOND, MIN_BURIED, SALT_BRIDGE
from qsdb.interface.packing import count_dense_pairs, depths, gaps, largest_patch
from qsdb.interface.surface import PROBE
from qsdb.kernels import kernel
from qsdb.structure.placements import moved
from qsdb.structure.small_matrices import diagonalize, fitted_rotation

BOND_BITS = 5
CONTACT_KINDS = (
    *("carbon_density", "close_carbon_density", "hydrophobic_density", "aromatic_density", "mismatch_density"),
    *("hydrogen_bond_density", "sheet_bond_density", "ideal_bond_density", "opposite_charge_density"),
    *("like_charge_density", "acceptor_clash_density", "packing_energy", "unsatisfied_density"),
)
PACKING = (
    *("mean_depth", "hydrophobic_depth", "max_depth", "burial_share", "full_burial_share", "full_apolar_area"),
    *("full_charged_share", "mean_clearance", "hydrophobic_patch_area", "hydrophobic_patch_share", "main_patch_share"),
    *("local_density", "gap_volume_index"),
)


class Atoms(NamedTuple):
    """The N atoms of both sides that lie near the other."""

    points: np.ndarray  # (3, N) float32
    radii: np.ndarray  # float32, without the probe
    chemistry: np.ndarray
    alone: np.ndarray  # accessible area
    buried: np.ndarray
    split: int  # where the second side's begin


@kernel
def join_sides(sides: tuple) -> tuple:
    """The fields of `Atoms`. A side has its `atoms`, `xyz` and `atom_buried`, and its surface's arrays."""
    split = len(sides[0][0])
    size = split + len(sides[1][0])
    points, radii = np.empty((3, size), np.float32), np.empty(size, np.float32)
    chemistry, alone, buried = np.empty(size, np.uint8), np.empty(size), np.empty(size)
    row = 0
    for atoms, xyz, atom_buried, chain_radii, chain_chemistry, atom_areas in sides:
        for k, atom in enumerate(atoms):
            for axis in range(3):
                points[axis, row] = xyz[k, axis]
            radii[row] = chain_radii[atom] - np.float32(PROBE)
            chemistry[row] = chain_chemistry[atom]
            alone[row] = atom_areas[atom]
            buried[row] = atom_buried[k]
            row += 1
    return points, radii, chemistry, alone, buried, split


@kernel
def buried_means(sides: tuple) -> np.ndarray:
    """(2, P): the means of atoms' properties over the buried area, and over that which is buried most fully.

    A side has its `atoms` and `atom_buried`, and its chain's `atom_areas` and `properties`.
    """
    means = np.zeros((2, sides[0][3].shape[1]))
    total = deep_total = 0.0
    for atoms, buried, areas, properties in sides:
        for k, atom in enumerate(atoms):
            if buried[k] == 0 and k:  # the first passes on any NaN
                continue
            deep = buried[k] * (buried[k] / max(areas[atom], 1e-6)) ** 2
            total += buried[k]
            deep_total += deep
            for column in range(means.shape[1]):
                means[0, column] += buried[k] * properties[atom, column]
                means[1, column] += deep * properties[atom, column]
    for column in range(means.shape[1]):
        means[0, column] /= total
        means[1, column] /= deep_total
    return means


@kernel(error_model="numpy")
def packing_features(atoms: Atoms, total: float) -> tuple:
    """In the order of PACKING. `total` is the area that both sides bury."""
    points, radii, chemistry, alone, buried, split = atoms
    size = len(buried)
    is_inside, is_greasy, is_wet = np.empty(size, np.bool_), np.empty(size, np.bool_), np.empty(size, np.bool_)
    is_exposed = np.empty(size, np.bool_)
    for k in range(size):
        is_inside[k] = buried[k] > MIN_BURIED
        is_greasy[k] = is_inside[k] and chemistry[k] & HYDROPHOBIC > 0 and buried[k] > 0.501 * alone[k]
        is_wet[k] = alone[k] - buried[k] > 3
        is_exposed[k] = alone[k] > 0
    inside, inside_buried = _chosen(atoms, is_inside, 0, size)
    own_depths = depths(inside, _chosen(atoms, is_wet, 0, size)[0])
    gap_volume, clearances = gaps(points, radii, is_exposed, split)
    depth = hydrophobic_depth = deepest = area = full_apolar = full_charged = clearance = 0.0
    count = full = 0
    for k in range(size):
        clearance += buried[k] * clearances[k]
        if is_inside[k]:
            depth += buried[k] * own_depths[count]
            hydrophobic_depth += buried[k] * own_depths[count] * (chemistry[k] & HYDROPHOBIC > 0)
            deepest = max(deepest, own_depths[count])
            area += alone[k]
            count += 1
            if alone[k] - buried[k] < MIN_BURIED:
                full += 1
                full_apolar += buried[k] * (chemistry[k] & APOLAR > 0)
                full_charged += buried[k] * (chemistry[k] & (CATION | ANION) > 0)
    greasy, greasy_buried = _chosen(atoms, is_greasy, 0, size)
    patch = largest_patch(greasy, greasy_buried, 4.5)
    dense_pairs = count_dense_pairs(_chosen(atoms, is_inside, 0, split)[0])
    dense_pairs += count_dense_pairs(_chosen(atoms, is_inside, split, size)[0])
    return (
        depth / total,
        hydrophobic_depth / total,
        deepest,
        total / area,
        full / count,
        full_apolar,
        full_charged / total,
        clearance / total,
        patch,
        patch / total,
        largest_patch(inside, inside_buried, 5.0) / total,
        dense_pairs / count,
        gap_volume / total,
    )


@kernel
def _chosen(atoms: Atoms, is_chosen: np.ndarray, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """The points and the buried areas of some atoms in a range."""
    count = 0
    for k in range(start, stop):
        count += is_chosen[k]
    points, buried = np.empty((3, count), np.float32), np.empty(count)
    count = 0
    for k in range(start, stop):
        if is_chosen[k]:
            for axis in range(3):
                points[axis, count] = atoms.points[axis, k]
            buried[count] = atoms.buried[k]
            count += 1
    return points, buried


@kernel
def outline(atoms: Atoms, total: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The buried surface's centre, its variances along its principal axes, and how near the centre it comes."""
    centre, moments = np.zeros(3), np.zeros((3, 3))
    points, buried = atoms.points, atoms.buried
    for k in range(len(buried)):
        if buried[k] > MIN_BURIED:
            for i in range(3):
                centre[i] += points[i, k] * (buried[k] / total)
    nearest = np.inf
    for k in range(len(buried)):
        if buried[k] > MIN_BURIED:
            squared = 0.0
            for i in range(3):
                squared += (points[i, k] - centre[i]) ** 2
                for j in range(3):
                    moments[i, j] += (points[i, k] - centre[i]) * (points[j, k] - centre[j]) * (buried[k] / total)
            nearest = min(nearest, squared)
    diagonalize(moments)
    return centre, moments, np.sqrt(nearest)


@kernel
def count_contacts(atoms: Atoms, pairs: np.ndarray, distances: np.ndarray, bonds: np.ndarray) -> tuple:
    """Sums in the order of CONTACT_KINDS, and the share of the polar buried area whose atoms have a bond."""
    _, radii, chemistry, alone, buried, split = atoms
    counts = np.zeros(len(CONTACT_KINDS))
    is_bonded = np.zeros(len(buried), np.bool_)
    for k, distance in enumerate(distances):
        i, j = pairs[k, 0], pairs[k, 1] + split
        both, either = chemistry[i] & chemistry[j], chemistry[i] | chemistry[j]
        is_bond = bonds[k] & HYDROGEN_BOND > 0
        counts[0] += both & APOLAR > 0
        counts[1] += (both & APOLAR > 0) & (distance < 4.0)
        counts[2] += (both & HYDROPHOBIC > 0) & (distance < 5.0)
        counts[3] += both & RING > 0
        counts[4] += (either & HYDROPHOBIC > 0) & (both & APOLAR == 0) & (distance < 4.0)
        counts[5] += is_bond
        counts[6] += is_bond & (both & BACKBONE > 0)
        counts[7] += is_bond & (2.6 < distance < 3.1)
        counts[8] += either & (CATION | ANION) == CATION | ANION
        counts[9] += both & (CATION | ANION) > 0
        counts[10] += (both & ACCEPTOR > 0) & (either & DONOR == 0) & (distance < 3.6)
        if either & APOLAR:  # Lennard-Jones, capped so that a coordinate error does not swamp it
            power = min((radii[i] + radii[j]) / max(distance, 0.5), 1.1) ** 6
            counts[11] += power * (power - 2)
        if bonds[k] & (HYDROGEN_BOND | SALT_BRIDGE):
            is_bonded[i] = is_bonded[j] = True
    bonded = polar = 0.0
    for k in range(len(buried)):
        is_polar = chemistry[k] & APOLAR == 0
        counts[12] += is_polar and not is_bonded[k] and alone[k] - buried[k] < 1 and buried[k] > 2
        bonded += buried[k] * is_bonded[k]
        polar += buried[k] * is_polar
    return counts, bonded / max(polar, 1.0)


@kernel
def count_residues(sides: tuple, pairs: np.ndarray, bonds: np.ndarray) -> tuple:
    """A side has its residues' types, buried areas and `is_core`.

    By type, the residues that lose area, that area, and the core's; by two types, the contact pairs; by bit, the
    pairs with each bond; and the numbers of core residues and of segments.
    """
    residues, areas, core_areas = np.zeros(21), np.zeros(21), np.zeros(21)
    cores, segments = 0, len(sides)
    for types, buried, is_core in sides:
        last = -1
        for k in range(len(buried)):
            if buried[k] > MIN_BURIED:
                residues[types[k]] += 1
                areas[types[k]] += buried[k]
                core_areas[types[k]] += buried[k] * is_core[k]
                cores += is_core[k]
                segments += last >= 0 and k - last > 4
                last = k
    contacts, bonded = np.zeros((21, 21)), np.zeros(BOND_BITS)
    for k in range(len(pairs)):
        contacts[sides[0][0][pairs[k, 0]], sides[1][0][pairs[k, 1]]] += bonds[k] & CONTACT_PAIR > 0
        for bit in range(BOND_BITS):
            bonded[bit] += bonds[k] >> bit & 1
    return residues, areas, core_areas, contacts, bonded, cores, segments


@kernel
def fit_copies(first: np.ndarray, second: np.ndarray, same: tuple, operator: np.ndarray) -> tuple:
    """The rotation and the shift of the centre that take the `same` points of one chain to the moved other's; RMSD."""
    size = len(same[0])
    here, there = np.empty((size, 3)), np.empty((size, 3))
    start, shift = np.zeros(3), np.zeros(3)
    for k in range(size):
        for i in range(3):
            here[k, i], there[k, i] = first[same[0][k], i], moved(operator, second[same[1][k]], i)
            start[i] += here[k, i] / size
            shift[i] += (there[k, i] - here[k, i]) / size
    products, squared = np.zeros((3, 3)), 0.0
    for k in range(size):
        for i in range(3):
            here[k, i] -= start[i]
            there[k, i] -= start[i] + shift[i]
            squared += here[k, i] ** 2 + there[k, i] ** 2
        for i in range(3):
            for j in range(3):
                products[i, j] += here[k, i] * there[k, j]
    rotation = fitted_rotation(products)
    for i in range(3):
        for j in range(3):
            squared -= 2 * rotation[i, j] * products[j, i]
    return rotation, shift, np.sqrt(max(squared, 0.0) / size)
