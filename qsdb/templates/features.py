"""Features of templates from their residues: sequence, agreement, composition and conservation (Bertoni et al. 2017).

Each function gives (N,) arrays by name, with NaN where a template has no such region or there is no evidence.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qsdb.evolution.alignment import GAP, Alignment
from qsdb.evolution.fingerprint import (
    FINGERPRINT_FEATURES,
    ConservedChain,
    conservation,
    core_contrast,
    fingerprint,
    residue_distances,
)
from qsdb.interface.atoms import REFERENCE_AREAS
from qsdb.interface.profile import PROPENSITIES
from qsdb.interface.surface import CORE, INTERFACE, SURFACE, SURFACE_SHARE
from qsdb.scoring.graph import Graph
from qsdb.sequence.alphabet import BLOSUM62, LETTERS, encode
from qsdb.structure.contacts import DISTANCE_UNIT
from qsdb.templates.footprints import Footprints
from qsdb.templates.predictor import Predictor, make_profile
from qsdb.templates.sites import Patches

Features = dict[str, np.ndarray]

REGIONS = ("chain", "interface", "core", "surface")
MIN_BURIED = 1.0  # Å² that put a residue in an interface's fingerprint

_HYDROPHOBIC, _HYDROPHILIC = (np.isin([*LETTERS, "X"], list(group)) for group in ("ACFILMVWY", "DEHKNQR"))
_CHARGES = np.array([(letter in "KR") - (letter in "DE") for letter in LETTERS + "X"])
# kcal/mol for taking a side chain from water into octanol: -1.36 π of Fauchère & Pliska (1983).
_TRANSFER = -1.36 * np.array(
    [
        *(0.31, -1.01, -0.60, -0.77, 1.54, -0.22, -0.64, 0.0, 0.13, 1.80),
        *(1.70, -0.99, 1.23, 1.79, 0.72, -0.04, 0.26, 2.25, 0.96, 1.22, 0.0),
    ]
)
_BESIDE = 3  # residues
_COULOMB = 332 / 4  # kcal Å²/mol, with a dielectric constant of 4r


def target_profiles(prints: Footprints, alignments: Sequence[Alignment | None]) -> list[np.ndarray]:
    """For each sequence, the profile of its alignment or, if it has none, of the templates' sequences."""
    return [
        make_profile(
            alignment.rows if alignment else np.vstack([prints.target[part], np.unique(prints.types[:, part], axis=0)])
        )
        for part, alignment in zip(prints.parts, alignments, strict=True)
    ]


def sequence_features(prints: Footprints) -> Features:
    """Identity and similarity in each region, and how much of the template and its interface the target covers."""
    is_same, scores = prints.types == prints.target, BLOSUM62[prints.target, prints.types]
    own_scores = np.broadcast_to(BLOSUM62[prints.target, prints.target], scores.shape)
    is_aligned = prints.types != GAP
    return {
        **_by_region(prints, "identity", is_same),
        **_by_region(prints, "similarity", scores),
        "observed_coverage": prints.is_observed.mean(axis=1),
        "template_coverage": prints.is_observed.sum(axis=1) / prints.residue_totals,
        "gap_rate": (is_aligned[:, 1:] != is_aligned[:, :-1]).sum(axis=1) / is_aligned.sum(axis=1),
        "buried_area": prints.buried.sum(axis=1) / len(prints.parts),
        "buried_coverage": _divide(prints.buried.sum(axis=1), prints.buried_totals),
        "buried_identity": _mean(is_same, prints.buried),
        "buried_similarity": _mean(scores, prints.buried) / _mean(own_scores, prints.buried).clip(1),
        "buried_similarity_excess": _mean(scores, prints.buried) - _mean(scores, _free_surface(prints)),
    }


def agreement_features(prints: Footprints, profiles: Sequence[np.ndarray], predictor: Predictor) -> Features:
    """The probability that the predictor gives to the template's secondary structure and exposure, in each region."""
    states, exposed = map(np.concatenate, zip(*map(predictor.predict, profiles), strict=True))
    left = prints.exposures - prints.buried / REFERENCE_AREAS[prints.types]
    chances = np.where(prints.exposures > SURFACE_SHARE, exposed, 1 - exposed)
    return {
        **_by_region(prints, "secondary", states[np.arange(len(states)), prints.states]),
        **_by_region(prints, "accessibility", chances),
        # Surface that the profile expects to be buried is probably an interface.
        "predicted_burial": _mean(1 - exposed, prints.buried) - _mean(1 - exposed, _free_surface(prints)),
        "unexplained_burial": _mean((1 - exposed) ** 2, left.clip(0)),
    }


def composition_features(prints: Footprints, profiles: Sequence[np.ndarray]) -> Features:
    """The interface against the rest of the surface, with the target's residues in both."""
    interface, surface = (_region(prints, code) for code in (INTERFACE, SURFACE))
    free, entropy = _free_surface(prints), np.concatenate(profiles)[:, -1]
    features = {
        f"{name}_composition": np.log(
            (_mean(kinds[prints.target], interface) + 0.05) / (_mean(kinds[prints.target], surface) + 0.05)
        )
        for name, kinds in (("hydrophobic", _HYDROPHOBIC), ("hydrophilic", _HYDROPHILIC))
    }
    return features | {
        "propensity": _mean(PROPENSITIES[prints.target], prints.buried),
        "propensity_change": _mean(PROPENSITIES[prints.target] - PROPENSITIES[prints.types], prints.buried),
        "surface_propensity": _mean(PROPENSITIES[prints.target], free),
        "surface_propensity_change": _mean(PROPENSITIES[prints.target] - PROPENSITIES[prints.types], free),
        "profile_entropy": _mean(entropy, prints.is_observed),
        "entropy_contrast": (_mean(entropy, prints.buried) - _mean(entropy, free)) / (entropy.std() + 0.01),
    }


def patch_features(prints: Footprints, patches: Patches) -> Features:
    """How well the target keeps each template's largest interface, and its second, on which a tetramer hangs."""
    count, is_aligned = len(patches.rows), patches.positions >= 0
    own, theirs = prints.target[patches.positions], prints.types[patches.rows[patches.patches], patches.positions]

    def total(values: np.ndarray | float) -> np.ndarray:
        return np.bincount(patches.patches, patches.areas * is_aligned * values, count)

    areas, transfer = total(1), _TRANSFER / REFERENCE_AREAS
    measures = {
        "area": areas,
        "energy": total(transfer[own]),
        "energy_change": total(transfer[own] - transfer[theirs]),
        "identity": _divide(total(own == theirs), areas),
        "similarity": _divide(total(BLOSUM62[own, theirs]), areas),
        "propensity": _divide(total(PROPENSITIES[own]), areas),
    }
    order = np.lexsort((-areas, patches.rows))
    rows, firsts, counts = np.unique(patches.rows[order], return_index=True, return_counts=True)
    features = {}
    for rank, chosen in (("main", order[firsts]), ("second", order[firsts + (counts > 1)])):
        for name, values in measures.items():
            features[f"{rank}_{name}"] = np.full(len(prints.types), np.nan)
            features[f"{rank}_{name}"][rows] = values[chosen]
    # A loop or an end that the target has beside the interface, and the template lacks, may be in its way.
    is_extra = np.pad(prints.types == GAP, ((0, 0), (_BESIDE, _BESIDE)))
    nearby = sliding_window_view(is_extra, 2 * _BESIDE + 1, axis=1).sum(axis=2)
    return features | {"buried_insertions": _mean(nearby, prints.buried)}


def fingerprint_features(
    prints: Footprints, alignments: Sequence[Alignment | None], folds: Sequence[np.ndarray | None]
) -> Features:
    """The PPI fingerprint of each template's interface in the target's alignments.

    Random patches are drawn on one fold for each aligned sequence: its Cβ atoms (length, 3), NaN where unknown.
    """
    known = [
        (
            part,
            conservation(alignment),
            residue_distances(np.nan_to_num(cb), np.arange(len(cb) + 1, dtype=np.int32)),
            ~np.isnan(cb[:, 0]),
        )
        for part, alignment, cb in zip(prints.parts, alignments, folds, strict=True)
        if alignment and cb is not None
    ]
    names = (*FINGERPRINT_FEATURES, "core_variability")
    values = np.full((len(prints.types), len(names)), np.nan)
    for row in np.flatnonzero(prints.buried_totals > 0) if known else ():
        sides, contrasts = [], []
        for part, columns, distances, is_placed in known:
            exposures, buried = prints.exposures[row, part], prints.buried[row, part]
            sides.append(ConservedChain(columns, exposures * is_placed, buried > MIN_BURIED, distances))
            contrasts += core_contrast(columns, buried, (exposures > SURFACE_SHARE) & (buried <= MIN_BURIED)).tolist()
        values[row] = *fingerprint(sides).features.values(), np.mean(contrasts) if contrasts else None
    return dict(zip(names, values.T, strict=True))


def interaction_energies(prints: Footprints, graphs: Sequence[Graph]) -> np.ndarray:
    """kcal/mol for each chain, of the target threaded on each template: desolvation, and charges at the Cβ atoms."""
    energies = prints.buried @ (_TRANSFER / REFERENCE_AREAS)[prints.target] / len(prints.parts)
    for row, graph in enumerate(graphs):
        for index, count in zip(*np.unique(graph.edges[:, 2], return_counts=True), strict=True):
            each = graph.interfaces[index]
            first, second = (_CHARGES[encode(graph.members[k].sequence)] for k in (each.chain_a, each.chain_b))
            distances = np.maximum(each.distances * DISTANCE_UNIT, 6)
            pairs = first[each.positions_a] * second[each.positions_b]
            energies[row] += _COULOMB * (pairs / distances**2).sum() * count / len(graph.copies)
    return energies


def _by_region(prints: Footprints, name: str, values: np.ndarray) -> Features:
    """Means in each region, weighted by the coverage of the target."""
    masks = prints.is_observed, *(_region(prints, code) for code in (INTERFACE, CORE, SURFACE))
    coverage = (prints.types != GAP).mean(axis=1)
    return {f"{name}_{region}": coverage * _mean(values, mask) for region, mask in zip(REGIONS, masks, strict=True)}


def _region(prints: Footprints, code: int) -> np.ndarray:
    return prints.is_observed & (prints.regions == code)


def _free_surface(prints: Footprints) -> np.ndarray:
    return prints.exposures * (prints.buried < MIN_BURIED)


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _divide((values * weights).sum(axis=1), weights.sum(axis=1))


def _divide(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return totals / np.where(weights > 0, weights, np.nan)
