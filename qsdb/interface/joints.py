"""What each candidate's last joint is like, as named numbers.

A joint is all the contacts that form at once when smaller assemblies join into a larger one. Nothing here depends on
which copies the depositors chose as the asymmetric unit.
"""

import numpy as np

from qsdb.interface.candidates import Candidates
from qsdb.interface.crystal_graph import MEASURES

RECURRENCE = ("other_forms", "other_forms_without", "homologues", "homologues_without")
MAX_LOG_ODDS = 8.0

# Partners were crystallised together on purpose, oligomers meet in many small contacts, a nucleic acid needs no help
# from the proteins, and the classifier takes a ligand's place for a hole: so each weighs some features its own way.
_PRODUCTS = {
    "joins_partners": ("joint_area", "mean_log_odds"),
    "joins_oligomers": ("joint_area", "mean_log_odds", "ring", "main_copies"),
    "nucleic_acid": ("joint_area",),
    "glue": ("doubt",),
}


def joint_features(
    found: Candidates, log_odds: np.ndarray, recurrence: np.ndarray | None = None
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The features of each candidate's joint but the first's, which has none, and each joint's strongest edge.

    `log_odds` has a value for each interface, and `recurrence` a row of the counts in RECURRENCE.
    """
    graph, rows, parents = found.graph, np.arange(1, len(found)), found.parents[1:]
    is_new = found.inside[rows] & ~found.inside[parents]
    strengths = graph.edge_strengths
    main = (is_new * strengths).argmax(axis=1)
    first, second, links = graph.edges[main].T
    piece_counts = (1 / found.sizes).sum(axis=1)
    joins = piece_counts[parents] - piece_counts[rows]  # for each asymmetric unit
    sums = dict(zip(MEASURES, (is_new @ graph.edge_measures / (2 * joins[:, None])).T, strict=True))
    odds = _class_log_odds(found, log_odds)
    is_beside = ~found.inside[rows] & (found.pieces[rows][:, graph.edges[:, 0]] == found.pieces[rows, first][:, None])
    areas = graph.edge_measures[:, 0]
    mean_odds = is_new @ (odds * strengths) / (is_new @ strengths)
    is_main = is_new & (graph.edge_classes == graph.edge_classes[main, None])
    glue = (is_new * graph.edge_measures[:, MEASURES.index("glue")]).max(axis=1)
    features = {
        "joint": np.ones(len(rows)),
        "joint_area": _log_area(sums["area"]),
        "large_joint": np.log(np.maximum(sums["area"] / 800, 1)),
        "largest_area": _log_area((is_new * areas).max(axis=1)),
        "best_log_odds": np.where(is_new, odds, -MAX_LOG_ODDS).max(axis=1),
        "mean_log_odds": mean_odds,
        "doubt": np.maximum(-mean_odds, 0),
        "summed_odds": np.log(is_new @ np.logaddexp(0, odds + 2) / (2 * joins) + 0.1),
        "contacts": np.log(is_new @ (areas / (areas + 200)) / (2 * joins) + 0.2),
        "main_copies": np.log(np.maximum(is_main.sum(axis=1) / (2 * joins), 0.5)),
        "likely_area": _log_area(is_new @ (areas / (1 + np.exp(-odds))) / (2 * joins)),
        "rival_area": _log_area((is_beside * areas).max(axis=1)),
        "rival_log_odds": np.where(is_beside, odds, -MAX_LOG_ODDS).max(axis=1),
        "area_left": _log_area((is_beside * found.orders[rows, first][:, None]) @ areas / found.sizes[rows, first]),
        "nucleic_acid": np.log1p(sums["nucleic_acid"] / 200),
        "any_nucleic_acid": np.minimum(sums["nucleic_acid"] / 130, 1),
        "much_nucleic_acid": np.log(np.maximum((sums["nucleic_acid"] + 200) / 550, 1)),
        "peptide": np.log1p(sums["peptide"] / 200),
        "ligand": np.log1p(sums["ligand"] / 4),
        "glue": np.clip(glue / 4 - 1, 0, 1.5),
        "metal": np.log1p(sums["metal"]),
        "disulfide": np.minimum(sums["disulfide"], 1),
        "repeats": np.log(np.bincount(graph.classes)[graph.classes[links]]),
        "core_residues": np.log1p(sums["core_residues"]),
        "residue_propensity": np.arcsinh(sums["residue_propensity"] / 2),
        "hydrogen_bonds": 100 * sums["hydrogen_bonds"] / (sums["area"] + 50),
        "apolar_excess": 10 * sums["apolar_excess"] / (sums["area"] + 50),
        "b_excess": 2 * sums["b_excess"] / (sums["area"] + 50),
        **_part_features(found, first, second),
        **_evenness_features(found),
    }
    for kind, names in _PRODUCTS.items():
        features |= {f"{kind} × {name}": features[kind] * features[name] for name in names}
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
        "off_ratio": np.nanmax(shares, axis=1) > np.nanmin(shares, axis=1),
    }


def _evenness_features(found: Candidates) -> dict[str, np.ndarray]:
    """What each joint changes in whether a protein's copies are used alike, and in how many pieces the unit has."""
    graph, size = found.graph, len(found.graph.chains)
    members = np.eye(len(graph.unit_counts))[graph.proteins] / graph.unit_counts[graph.proteins, None]
    logs = np.log(found.sizes)
    spread = np.sqrt(np.maximum(logs**2 @ members - (logs @ members) ** 2, 0)).round(4).sum(axis=1)
    # How firmly each copy is held, against the mean of its protein's copies in its piece.
    rows, edges = np.nonzero(found.inside)
    held = np.log(np.bincount(rows * size + graph.edges[edges, 0], graph.edge_strengths[edges], logs.size) + 200)
    keys = (np.arange(len(found))[:, None] * size + found.pieces) * size + graph.proteins
    peers = np.unique(keys.ravel(), return_inverse=True)[1]
    gaps = np.abs(held - (np.bincount(peers, held) / np.bincount(peers))[peers]).reshape(logs.shape)
    pieces = np.count_nonzero(found.pieces == np.arange(size), axis=1)
    of_whole = {
        "unevenness": spread,
        "is_uneven": (spread > 0).astype(float),
        "asymmetry": 3 * np.sqrt(gaps.mean(axis=1).round(6)),
        "unit_pieces": np.log(pieces),
        "one_piece": (pieces == 1).astype(float),
    }
    return {name: values[1:] - values[found.parents[1:]] for name, values in of_whole.items()}
