"""What each candidate's last joint is like, as named numbers.

A joint is all the contacts that form at once when smaller assemblies join into a larger one. Nothing here depends on
which copies the depositors chose as the asymmetric unit.
"""

import numpy as np

from qsdb.interface.candidates import SEARCH_AREAS, Candidates
from qsdb.interface.crystal_graph import MEASURES

RECURRENCE = ("other_forms", "other_forms_without", "homologues", "homologues_without")
MAX_LOG_ODDS = 8.0


def joint_features(
    found: Candidates, log_odds: np.ndarray, recurrence: np.ndarray | None = None
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The features of each candidate's joint but the first's, which has none, and each joint's strongest edge.

    `log_odds` has a value for each interface, and `recurrence` a row of the counts in RECURRENCE.
    """
    graph, rows, parents = found.graph, np.arange(1, len(found)), found.parents[1:]
    is_new = found.inside[rows] & ~found.inside[parents]
    strengths = graph.edge_measures @ SEARCH_AREAS
    main = (is_new * strengths).argmax(axis=1)
    first, second, links = graph.edges[main].T
    piece_counts = (1 / found.sizes).sum(axis=1)
    joins = piece_counts[parents] - piece_counts[rows]  # for each asymmetric unit
    sums = dict(zip(MEASURES, (is_new @ graph.edge_measures / (2 * joins[:, None])).T, strict=True))
    odds = _class_log_odds(found, log_odds)
    is_beside = ~found.inside[rows] & (found.pieces[rows][:, graph.edges[:, 0]] == found.pieces[rows, first][:, None])
    areas = graph.edge_measures[:, 0]
    features = {
        "joint": np.ones(len(rows)),
        "joint_area": _log_area(sums["area"]),
        "large_joint": np.log(np.maximum(sums["area"] / 800, 1)),
        "largest_area": _log_area((is_new * areas).max(axis=1)),
        "best_log_odds": np.where(is_new, odds, -MAX_LOG_ODDS).max(axis=1),
        "mean_log_odds": is_new @ (odds * strengths) / (is_new @ strengths),
        "likely_area": _log_area(is_new @ (areas / (1 + np.exp(-odds))) / (2 * joins)),
        "rival_area": _log_area((is_beside * areas).max(axis=1)),
        "rival_log_odds": np.where(is_beside, odds, -MAX_LOG_ODDS).max(axis=1),
        "area_left": _log_area((is_beside * found.orders[rows, first][:, None]) @ areas / found.sizes[rows, first]),
        "nucleic_acid": np.log1p(sums["nucleic_acid"] / 200),
        "peptide": np.log1p(sums["peptide"] / 200),
        "ligand": np.log1p(sums["ligand"] / 4),
        "metal": np.log1p(sums["metal"]),
        "disulfide": np.minimum(sums["disulfide"], 1),
        "repeats": np.log(np.bincount(graph.classes)[graph.classes[links]]),
        **_part_features(found, first, second),
    }
    # Partners were crystallised together on purpose, and oligomers meet in many small contacts, so each kind of joint
    # may answer to area and log-odds in its own way.
    for kind in ("joins_partners", "joins_oligomers"):
        features |= {f"{kind} × {name}": features[kind] * features[name] for name in ("joint_area", "mean_log_odds")}
    if recurrence is not None:
        counts = np.zeros((graph.class_count, len(RECURRENCE)))
        seen = np.flatnonzero(recurrence.any(axis=1))[::-1]
        counts[graph.classes[seen]] = np.log1p(recurrence[seen])
        features |= dict(zip(RECURRENCE, counts[graph.classes[links]].T, strict=True))
    return features, main


def _log_area(areas: np.ndarray) -> np.ndarray:
    return np.log((areas + 100) / 800)


def _class_log_odds(found: Candidates, log_odds: np.ndarray) -> np.ndarray:
    """For each edge, the mean over its class. Proteins that do not touch get the lowest."""
    classes = found.graph.classes
    values = np.full(len(classes), -MAX_LOG_ODDS)
    values[: len(log_odds)] = log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    return (np.bincount(classes, values) / np.bincount(classes))[found.graph.edge_classes]


def _part_features(found: Candidates, first: np.ndarray, second: np.ndarray) -> dict[str, np.ndarray]:
    """What is joined, and into what, for the copies at the ends of each joint's strongest edge."""
    graph, rows, parents = found.graph, np.arange(1, len(found)), found.parents[1:]
    one, other, whole = found.counts(parents, first), found.counts(parents, second), found.counts(rows, first)
    sizes = np.sort([one.sum(axis=1), other.sum(axis=1)], axis=0)
    residues = np.sort([found.residues[parents, first], found.residues[parents, second]], axis=0)
    is_repeat = (one == other).all(axis=1)
    is_partner = ~(one * other).any(axis=1)
    is_heteromer = np.count_nonzero(whole, axis=1) > 1
    growth = whole.sum(axis=1) / sizes[1]
    axes = found.orders[rows, first] / found.orders[parents, first]
    members = np.eye(len(graph.unit_counts))[graph.proteins] / graph.unit_counts[graph.proteins, None]
    # How unlike the sizes of the pieces are in which the copies of each protein lie, and the share in its largest.
    logs = np.log(found.sizes)
    spread = np.sqrt(np.maximum(logs**2 @ members - (logs @ members) ** 2, 0)).round(4).sum(axis=1)
    shares = np.where(whole > 0, whole / graph.unit_counts, np.nan)
    return {
        "smaller_residues": np.log(residues[0] / 200),
        "larger_residues": np.log(residues[1] / 200),
        "smaller_chains": np.log(sizes[0]),
        "joins_oligomers": (sizes[0] > 1) & is_repeat,
        "joins_partners": is_partner,
        "repeats_heteromer": is_repeat & is_heteromer,
        "adds_odd_part": ~is_repeat & ~is_partner,
        "different_proteins": graph.proteins[first] != graph.proteins[second],
        "completes": is_partner & (whole > 0).all(axis=1),
        "lacks_proteins": ~is_partner & (whole == 0).any(axis=1),
        "ring": np.log(np.maximum(growth / 2, 1)) * is_repeat,
        "partners_repeat": np.log(np.maximum(whole.sum(axis=1) / sizes.sum(axis=0), 1)) * ~is_repeat,
        "crystal_axis": axes > 1,
        "local_ring": np.log(np.maximum(growth / axes / 2, 1)) * is_repeat,  # chance closes none without an axis
        "unevenness": spread[rows] - spread[parents],
        "is_uneven": (spread[rows] > 0).astype(float) - (spread[parents] > 0),
        "off_ratio": np.nanmax(shares, axis=1) > np.nanmin(shares, axis=1),
    }
