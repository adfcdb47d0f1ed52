"""An interface as named numbers, for training, the database and `classify` alike.

`sql/schema/interface_features.sql` says what each means.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from qsdb.interface import sums
from qsdb.interface.burial import Burial
from qsdb.interface.profile import PROPENSITIES, PROPERTIES, Profile
from qsdb.interface.surface import PROBE
from qsdb.sequence.align import align
from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES
from qsdb.structure.model import Chain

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
_PAIR_CELLS = np.array(list(_GROUP_PAIRS.values()))
_PAIR_OF = np.zeros((21, 21), np.intp)  # by two residue types; an unknown one makes no contact pair
_PAIR_OF[:20, :20] = 6 * np.minimum.outer(_GROUP_OF, _GROUP_OF) + np.maximum.outer(_GROUP_OF, _GROUP_OF)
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

_SHARES = ("apolar", "hydrophobic", "backbone", "aromatic", "cation", "anion", "terminal", "loose", "helix", "strand")
# In the order of their bits in `Burial.residue_bonds`.
_BONDS = ("hydrogen_bonds", "salt_bridges", "hydrophobic_contacts", "aromatic_contacts", "pi_cation_contacts")


def feature_matrix(interfaces: Sequence[Mapping[str, float]], names: Sequence[str] = FEATURES) -> np.ndarray:
    """(N, len(names)) float32, NaN where one is missing. Three decimals are kept, which a database packs well."""
    rows = np.array([list(map(features.get, names, repeat(np.nan))) for features in interfaces], float)
    return rows.reshape(-1, len(names)).round(3).astype(np.float32) + np.float32(0)


def interface_features(burial: Burial, first: Profile, second: Profile) -> dict[str, float]:
    """Every feature of an interface that buries some area. Those of B-factors that are not used are NaN."""
    sides = tuple(
        (side.atoms, side.xyz, side.atom_buried, side.surface.radii, side.surface.chemistry, side.surface.atom_areas)
        for side in (burial.first, burial.second)
    )
    atoms = sums.Atoms(*sums.join_sides(sides))
    return {
        "area": burial.area,
        **_chemistry(burial, first, second),
        **_packing(atoms, burial),
        **_shape(atoms, burial, first, second),
        **_contacts(atoms, burial),
        **_residues(burial),
        **_symmetry(burial),
    }


def _chemistry(burial: Burial, first: Profile, second: Profile) -> dict[str, float]:
    """What the buried surface is made of: as a whole, where it is buried most fully, and against the chains' own."""
    sides = tuple(
        (side.atoms, side.atom_buried, side.surface.atom_areas, profile.properties)
        for side, profile in ((burial.first, first), (burial.second, second))
    )
    means, deep_means = sums.buried_means(sides)
    mean, core, excess = (
        dict(zip(PROPERTIES, values.tolist(), strict=True))
        for values in (means, deep_means, means - (first.surface_means + second.surface_means) / 2)
    )
    charged = mean["cation"] + mean["anion"]
    root = math.sqrt(burial.area)
    return {
        **{f"{name}_share": mean[name] for name in _SHARES},
        **{f"mean_{name}": mean[name] for name in ("propensity", "neighbours", "distant_neighbours", "exposure")},
        **{f"{name}_excess": excess[name] for name in ("apolar", "hydrophobic", "anion", "propensity")},
        **{f"{name}_signal": excess[name] * root for name in ("apolar", "propensity")},
        **{f"deep_{name}": core[name] for name in ("apolar", "propensity", "neighbours")},
        "solvation_energy": 2 * burial.area * (0.006 - 0.022 * mean["apolar"] + 0.024 * charged),
        "b_excess": excess["b_score"],
        "b_rank_excess": excess["b_rank"],
        "b_signal": excess["b_rank"] * root,
        "b_deep_rank": core["b_rank"],
        "b_log_ratio": mean["b_log"],
    }


def _packing(atoms: sums.Atoms, burial: Burial) -> dict[str, float]:
    total = 2 * burial.area
    tight, wet = (burial.first.area_if_grown(growth) + burial.second.area_if_grown(growth) for growth in (-0.7, PROBE))
    features = dict(zip(sums.PACKING, sums.packing_features(atoms, total), strict=True))
    return features | {"tight_share": tight / total, "wet_ratio": wet / total}


def _shape(atoms: sums.Atoms, burial: Burial, first: Profile, second: Profile) -> dict[str, float]:
    centre, variances, hole = sums.outline(atoms, 2 * burial.area)
    thickness, width, length = (math.sqrt(abs(each) + 1e-6) for each in sorted(variances.diagonal().tolist()))
    span = first.gyration + second.gyration
    sizes = len(first.properties), len(second.properties)
    return {
        "thickness": thickness,
        "circularity": width / length,
        "elongation": length / math.sqrt(burial.area),
        "central_hole": hole,
        "surface_share": burial.area / min(first.area, second.area),
        "shorter_length": min(len(burial.first.buried), len(burial.second.buried)),
        # A globular protein's surface grows with this power of its mass (Miller et al. 1987).
        "chain_openness": math.sqrt(first.area * second.area / (sizes[0] * sizes[1]) ** 0.76),
        "pair_openness": (first.area + second.area - 2 * burial.area) / sum(sizes) ** 0.76,
        "separation": math.hypot(*burial.centre) / span,
        "off_centre": math.dist(centre, burial.centre / 2) / span,
    }


def _contacts(atoms: sums.Atoms, burial: Burial) -> dict[str, float]:
    counts, satisfied = sums.count_contacts(atoms, burial.atom_pairs, burial.atom_distances, burial.atom_bonds)
    densities = dict(zip(sums.CONTACT_KINDS, (counts * (100 / burial.area)).tolist(), strict=True))
    return densities | {"satisfied_share": satisfied, "overlap": burial.overlap}


def _residues(burial: Burial) -> dict[str, float]:
    sides = tuple(
        (side.surface.chain.residue_types, side.buried, side.is_core) for side in (burial.first, burial.second)
    )
    residues, areas, core_areas, contacts, bonded, cores, segments = sums.count_residues(
        sides, burial.residue_pairs, burial.residue_bonds
    )
    count = sum(residues.tolist())
    groups = np.bincount(_PAIR_OF.ravel(), contacts.ravel(), 36)[_PAIR_CELLS]
    composition = [*_shares(areas, 0)[:20], *_shares(core_areas, 1)[:20], *_shares(groups, 1)]
    return {
        "interface_residues": count,
        "core_residues": cores,
        "segment_length": count / segments,
        "partners_per_residue": 2 * len(burial.residue_pairs) / count,
        "residue_propensity": residues @ PROPENSITIES,
        **dict(zip(_BONDS, bonded.tolist(), strict=True)),
        **dict(zip(_COMPOSITION, composition, strict=True)),
    }


def _shares(parts: np.ndarray, least_total: float) -> list[float]:
    return (parts / max(sum(parts.tolist()), least_total)).tolist()


def _symmetry(burial: Burial) -> dict[str, float]:
    """Whether repeating the contact closes a ring of subunits, or runs on through the crystal."""
    a, b = burial.first, burial.second
    same = equivalent_residues(a.surface.chain, b.surface.chain)
    if same is None:
        return {"screw_shift": 0.0, "ring_error": 0.0, "ring_order": 1, "copy_rmsd": 0.0, "isology": 1.0}
    operator = np.ascontiguousarray(burial.operator)
    rotation, shift, rmsd = sums.fit_copies(a.surface.chain.cb, b.surface.chain.cb, same, operator)
    cosine = min(max((rotation.trace() - 1) / 2, -1.0), 1.0)
    angle = max(math.degrees(math.acos(cosine)), 1.0)
    if angle > 5:  # below that, the axis is noise and all of the shift counts
        shift = ((rotation + rotation.T) / 2 - cosine * np.eye(3)) @ shift / (1 - cosine)
    screw = math.hypot(*shift)
    order = round(360 / angle)
    error = abs(angle - 360 / order)
    return {  # two decimals hide the rounding of coordinates, so that every exact axis gives 0
        "screw_shift": round(screw, 2),
        "ring_error": round(error, 2),
        "ring_order": order if screw < 3 and error < 6 and angle > 5 else 0,
        "copy_rmsd": round(rmsd, 2),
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
