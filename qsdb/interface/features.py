"""An interface as named numbers, for training, the database and `classify` alike.

`sql/schema/interface_features.sql` says what each means.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from qsdb.interface import packing
from qsdb.interface.atoms import ACCEPTOR, ANION, APOLAR, BACKBONE, CATION, DONOR, HYDROPHOBIC, RING
from qsdb.interface.burial import (
    AROMATIC,
    HYDROGEN_BOND,
    HYDROPHOBIC_CONTACT,
    MIN_BURIED,
    PI_CATION,
    SALT_BRIDGE,
    Burial,
)
from qsdb.interface.profile import PROPENSITIES, PROPERTIES, Profile
from qsdb.interface.surface import PROBE
from qsdb.kernels import kernel
from qsdb.sequence.align import align
from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES
from qsdb.structure.model import Chain
from qsdb.structure.operators import apply, best_rotation

# The paper's counts of covarying pairs, which `evolution.evidence` fills, and the score that each must pass.
COUNT_THRESHOLDS = {"covarying_01": 0.1, "covarying_02": 0.2, "covarying_04": 0.4, "covarying_06": 0.6}
SAME_PROTEIN = 0.8  # identity
MAX_OVERLAP = 0.06  # above it two chains run through each other; real clashes in the PDB reach about 0.05

_GROUPS = {"small": "ACGPST", "negative": "DE", "positive": "HKR", "aromatic": "FWY", "hydrophobic": "ILMV"}
_GROUPS |= {"amide": "NQ"}
_GROUP_OF = np.array([[letter in group for group in _GROUPS.values()].index(True) for letter in LETTERS])
_GROUP_PAIRS = {
    f"pair_{first}_{second}": 6 * i + j for i, first in enumerate(_GROUPS) for j, second in enumerate(_GROUPS) if i <= j
}
_PAIR_CELLS = list(_GROUP_PAIRS.values())
_COMPOSITION = [f"{kind}_{name.lower()}" for kind in ("aa", "aac") for name in RESIDUE_NAMES[:20]] + [*_GROUP_PAIRS]
PAPER_FEATURES = (*_COMPOSITION, "local_density", "residue_propensity", "gap_volume_index", "core_residues")

# The features that the classifier uses, under the headings by which it gives its reasons.
THEMES = {
    theme: tuple(names.split())
    for theme, names in {
        "size": "area surface_share shorter_length interface_residues",
        "burial": """mean_depth max_depth burial_share full_burial_share core_residues local_density
            mean_exposure mean_neighbours deep_neighbours""",
        "packing": """tight_share wet_ratio mean_clearance gap_volume_index carbon_density close_carbon_density
            packing_energy partners_per_residue acceptor_clash_density""",
        "hydrophobicity": """hydrophobic_depth hydrophobic_patch_area hydrophobic_patch_share full_apolar_area
            apolar_share apolar_excess apolar_signal deep_apolar hydrophobic_share hydrophobic_excess
            hydrophobic_density hydrophobic_contacts mismatch_density solvation_energy""",
        "composition": """residue_propensity mean_propensity propensity_excess propensity_signal deep_propensity
            backbone_share aromatic_share aromatic_density aromatic_contacts pi_cation_contacts""",
        "polar bonds": """hydrogen_bonds salt_bridges hydrogen_bond_density sheet_bond_density ideal_bond_density
            opposite_charge_density like_charge_density unsatisfied_density satisfied_share cation_share anion_share
            anion_excess full_charged_share""",
        "shape": """thickness circularity elongation central_hole main_patch_share separation off_centre
            chain_openness pair_openness""",
        "fold": "helix_share strand_share terminal_share loose_share mean_distant_neighbours segment_length",
        "symmetry": "screw_shift ring_error ring_order copy_rmsd isology",
        "B-factors": "b_excess b_rank_excess b_signal b_deep_rank b_log_ratio",
    }.items()
}
MODEL_FEATURES = tuple(name for names in THEMES.values() for name in names)
FEATURES = (*MODEL_FEATURES, "overlap", *_COMPOSITION)

_CONTACT_KINDS = (
    *("carbon_density", "close_carbon_density", "hydrophobic_density", "aromatic_density", "mismatch_density"),
    *("hydrogen_bond_density", "sheet_bond_density", "ideal_bond_density", "opposite_charge_density"),
    *("like_charge_density", "acceptor_clash_density", "packing_energy"),
)


def feature_matrix(interfaces: Sequence[Mapping[str, float]], names: Sequence[str] = FEATURES) -> np.ndarray:
    """(N, len(names)) float32, NaN where one is missing. Three decimals are kept, which a database packs well."""
    rows = np.array([[features.get(name, np.nan) for name in names] for features in interfaces], float)
    return rows.reshape(-1, len(names)).round(3).astype(np.float32) + np.float32(0)


def interface_features(burial: Burial, first: Profile, second: Profile) -> dict[str, float]:
    """Every feature of an interface that buries some area. Those of B-factors that are not used are NaN."""
    atoms = _Atoms(burial, first, second)
    return {
        "area": burial.area,
        **_chemistry(atoms, first, second),
        **_packing(atoms, burial),
        **_shape(atoms, burial, first, second),
        **_contacts(atoms, burial),
        **_residues(burial),
        **_symmetry(burial),
    }


class _Atoms:
    """The atoms of both sides that lie near the other."""

    def __init__(self, burial: Burial, first: Profile, second: Profile) -> None:
        a, b = burial.first, burial.second

        def joined(of_first: np.ndarray, of_second: np.ndarray) -> np.ndarray:
            return np.concatenate([of_first.take(a.atoms, 0), of_second.take(b.atoms, 0)])

        self.split = len(a.atoms)
        self.total = 2 * burial.area
        self.points = np.ascontiguousarray(np.concatenate([a.xyz, b.xyz]).T)
        self.radii = np.concatenate([b.partner_radii, a.partner_radii]) - np.float32(PROBE)
        self.chemistry = joined(a.surface.chemistry, b.surface.chemistry)
        self.properties = joined(first.properties, second.properties)
        self.alone = joined(a.surface.atom_areas, b.surface.atom_areas)
        self.buried = np.concatenate([a.atom_buried, b.atom_buried])
        self.left, self.weights = self.alone - self.buried, self.buried / self.total
        self.inside = np.flatnonzero(self.buried > MIN_BURIED)  # the interface's atoms

    def at(self, which: np.ndarray) -> np.ndarray:
        return self.points.take(which, 1)


def _chemistry(atoms: _Atoms, first: Profile, second: Profile) -> dict[str, float]:
    """What the buried surface is made of: as a whole, where it is buried most fully, and against the chains' own."""
    deep = atoms.weights * (atoms.buried / np.maximum(atoms.alone, 1e-6)) ** 2
    means = atoms.weights @ atoms.properties
    mean, core, excess = (
        dict(zip(PROPERTIES, values.tolist(), strict=True))
        for values in (
            means,
            deep @ atoms.properties / deep.sum(),
            means - (first.surface_means + second.surface_means) / 2,
        )
    )
    charged = mean["cation"] + mean["anion"]
    root = math.sqrt(atoms.total / 2)
    shares = (
        "apolar",
        "hydrophobic",
        "backbone",
        "aromatic",
        "cation",
        "anion",
        "terminal",
        "loose",
        "helix",
        "strand",
    )
    return {
        **{f"{name}_share": mean[name] for name in shares},
        **{f"mean_{name}": mean[name] for name in ("propensity", "neighbours", "distant_neighbours", "exposure")},
        **{f"{name}_excess": excess[name] for name in ("apolar", "hydrophobic", "anion", "propensity")},
        **{f"{name}_signal": excess[name] * root for name in ("apolar", "propensity")},
        **{f"deep_{name}": core[name] for name in ("apolar", "propensity", "neighbours")},
        "solvation_energy": atoms.total * (0.006 - 0.022 * mean["apolar"] + 0.024 * charged),
        "b_excess": excess["b_score"],
        "b_rank_excess": excess["b_rank"],
        "b_signal": excess["b_rank"] * root,
        "b_deep_rank": core["b_rank"],
        "b_log_ratio": mean["b_log"],
    }


def _packing(atoms: _Atoms, burial: Burial) -> dict[str, float]:
    inside = atoms.inside
    points = atoms.at(inside)
    buried = atoms.buried[inside]
    weights = atoms.weights[inside]
    kinds = atoms.chemistry[inside]
    alone = atoms.alone[inside]
    is_full, is_hydrophobic = alone - buried < MIN_BURIED, kinds & HYDROPHOBIC > 0
    depths = packing.depths(points, atoms.at(np.flatnonzero(atoms.left > 3)))
    gap_volume, clearances = packing.gaps(atoms.points, atoms.radii, atoms.alone > 0, atoms.split)
    greasy = np.flatnonzero(is_hydrophobic & (buried > 0.501 * alone))
    patch = packing.largest_patch(points.take(greasy, 1), buried[greasy], 4.5)
    split = inside.searchsorted(atoms.split)
    dense_pairs = sum(packing.count_dense_pairs(atoms.at(part)) for part in (inside[:split], inside[split:]))
    grown = [burial.first.area_if_grown(growth) + burial.second.area_if_grown(growth) for growth in (-0.7, PROBE)]
    return {
        "mean_depth": weights @ depths,
        "hydrophobic_depth": weights @ (depths * is_hydrophobic),
        "max_depth": depths.max(),
        "burial_share": atoms.total / alone.sum(),
        "full_burial_share": np.count_nonzero(is_full) / len(inside),
        "full_apolar_area": buried @ (is_full & (kinds & APOLAR > 0)),
        "full_charged_share": weights @ (is_full & (kinds & (CATION | ANION) > 0)),
        "tight_share": grown[0] / atoms.total,
        "wet_ratio": grown[1] / atoms.total,
        "mean_clearance": atoms.weights @ clearances,
        "hydrophobic_patch_area": patch,
        "hydrophobic_patch_share": patch / atoms.total,
        "main_patch_share": packing.largest_patch(points, weights, 5.0),
        "local_density": dense_pairs / len(inside),
        "gap_volume_index": gap_volume / atoms.total,
    }


def _shape(atoms: _Atoms, burial: Burial, first: Profile, second: Profile) -> dict[str, float]:
    points = atoms.at(atoms.inside)
    weights = atoms.weights[atoms.inside]
    centre = points @ weights
    offsets = points - centre[:, None]
    thickness, width, length = np.sqrt(np.abs(np.linalg.eigvalsh(offsets * weights @ offsets.T)) + 1e-6).tolist()
    span = first.gyration + second.gyration
    sizes = len(first.properties), len(second.properties)
    return {
        "thickness": thickness,
        "circularity": width / length,
        "elongation": length / math.sqrt(burial.area),
        "central_hole": math.sqrt((offsets**2).sum(axis=0).min()),
        "surface_share": burial.area / min(first.area, second.area),
        "shorter_length": min(len(burial.first.buried), len(burial.second.buried)),
        # A globular protein's surface grows with this power of its mass (Miller et al. 1987).
        "chain_openness": math.sqrt(first.area * second.area / (sizes[0] * sizes[1]) ** 0.76),
        "pair_openness": (first.area + second.area - atoms.total) / sum(sizes) ** 0.76,
        "separation": math.hypot(*burial.centre) / span,
        "off_centre": math.dist(centre, burial.centre / 2) / span,
    }


def _contacts(atoms: _Atoms, burial: Burial) -> dict[str, float]:
    pairs = burial.atom_pairs + np.array([0, atoms.split], np.int32)
    counts = _count_contacts(pairs, burial.atom_distances, burial.atom_bonds, atoms.chemistry, atoms.radii)
    is_polar = atoms.chemistry & APOLAR == 0
    is_bonded = np.zeros(len(atoms.buried), bool)
    is_bonded[pairs[burial.atom_bonds & (HYDROGEN_BOND | SALT_BRIDGE) > 0]] = True
    is_unsatisfied = is_polar & ~is_bonded & (atoms.left < 1) & (atoms.buried > 2)
    bonds = burial.residue_bonds
    return {
        **dict(zip(_CONTACT_KINDS, (counts * (100 / burial.area)).tolist(), strict=True)),
        "unsatisfied_density": np.count_nonzero(is_unsatisfied) * 100 / burial.area,
        "satisfied_share": atoms.buried @ is_bonded / max(atoms.buried @ is_polar, 1),
        "overlap": burial.overlap,
        "hydrogen_bonds": np.count_nonzero(bonds & HYDROGEN_BOND),
        "salt_bridges": np.count_nonzero(bonds & SALT_BRIDGE),
        "hydrophobic_contacts": np.count_nonzero(bonds & HYDROPHOBIC_CONTACT),
        "aromatic_contacts": np.count_nonzero(bonds & AROMATIC),
        "pi_cation_contacts": np.count_nonzero(bonds & PI_CATION),
    }


@kernel
def _count_contacts(
    pairs: np.ndarray, distances: np.ndarray, bonds: np.ndarray, chemistry: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """Sums over the pairs of atoms, in the order of _CONTACT_KINDS."""
    counts = np.zeros(12)
    for k, distance in enumerate(distances):
        i, j = pairs[k, 0], pairs[k, 1]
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
    return counts


def _residues(burial: Burial) -> dict[str, float]:
    sides = burial.first, burial.second
    touched = [np.flatnonzero(side.buried > MIN_BURIED) for side in sides]
    types = [side.surface.chain.residue_types for side in sides]
    kinds, buried, is_core = (
        np.concatenate([values[0][touched[0]], values[1][touched[1]]])
        for values in (types, [side.buried for side in sides], [side.is_core for side in sides])
    )
    pairs = burial.contact_pairs
    groups = _GROUP_OF[types[0][pairs[:, 0]]], _GROUP_OF[types[1][pairs[:, 1]]]
    composition = (
        np.bincount(kinds, buried, 21)[:20] / buried.sum(),
        np.bincount(kinds, buried * is_core, 21)[:20] / max(buried @ is_core, 1),
        np.bincount(6 * np.minimum(*groups) + np.maximum(*groups), minlength=36)[_PAIR_CELLS] / max(len(pairs), 1),
    )
    segments = sum(np.count_nonzero(residues[1:] - residues[:-1] > 4) + 1 for residues in touched)
    return {
        "interface_residues": len(kinds),
        "core_residues": np.count_nonzero(is_core),
        "segment_length": len(kinds) / segments,
        "partners_per_residue": 2 * len(burial.residue_pairs) / len(kinds),
        "residue_propensity": PROPENSITIES[kinds].sum(),
        **dict(zip(_COMPOSITION, np.concatenate(composition).tolist(), strict=True)),
    }


def _symmetry(burial: Burial) -> dict[str, float]:
    """Whether repeating the contact closes a ring of subunits, or runs on through the crystal."""
    a, b = burial.first, burial.second
    same = equivalent_residues(a.surface.chain, b.surface.chain)
    if same is None:
        return {"screw_shift": 0.0, "ring_error": 0.0, "ring_order": 1, "copy_rmsd": 0.0, "isology": 1.0}
    here = a.surface.chain.cb[same[0]]
    there = apply(burial.operator, b.surface.chain.cb[same[1]])
    start = here.mean(axis=0)
    end = there.mean(axis=0)
    rotation = best_rotation(here - start, there - end)
    cosine = min(max((rotation.trace() - 1) / 2, -1.0), 1.0)
    angle = max(math.degrees(math.acos(cosine)), 1.0)
    shift = end - start
    if angle > 5:  # below that, the axis is noise and all of the shift counts
        shift = ((rotation + rotation.T) / 2 - cosine * np.eye(3)) @ shift / (1 - cosine)
    screw = math.hypot(*shift)
    order = round(360 / angle)
    error = abs(angle - 360 / order)
    return {  # two decimals hide the rounding of coordinates, so that every exact axis gives 0
        "screw_shift": round(screw, 2),
        "ring_error": round(error, 2),
        "ring_order": order if screw < 3 and error < 6 and angle > 5 else 0,
        "copy_rmsd": round(math.sqrt((((here - start) @ rotation.T - there + end) ** 2).sum() / len(here)), 2),
        "isology": round(np.minimum(a.buried[same[0]], b.buried[same[1]]).sum() / burial.area, 2),
    }


@lru_cache(maxsize=16)
def equivalent_residues(first: Chain, second: Chain) -> tuple[np.ndarray, np.ndarray] | None:
    """The residues observed in both of two chains of one protein, as indexes in each; None for different proteins."""
    positions = first.positions
    if first.sequence != second.sequence:
        alignment = align(first.sequence, second.sequence)
        shorter = min(len(first.sequence), len(second.sequence))
        is_mirrored = first.sequence.islower() != second.sequence.islower()
        if alignment.identity < SAME_PROTEIN or 2 * alignment.aligned < shorter or is_mirrored:
            return None
        positions = alignment.mapping[positions]
    there = second.positions.searchsorted(positions)
    here = np.flatnonzero(second.positions.take(there, mode="clip") == positions)
    return (here, there[here]) if len(here) >= 5 else None
