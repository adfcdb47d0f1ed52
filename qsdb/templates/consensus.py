"""How far each template agrees with the others: the QS-score to expect if the target were like one of them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from qsdb.scoring.graph import Graph
from qsdb.templates.features import Features
from qsdb.templates.geometry import score_table
from qsdb.templates.votes import CLOSENESS, loudness, protein_forms

CLOSENESSES = {"flat": 0, "near": CLOSENESS, "nearest": 20}
ALIKE = 0.4  # QS-score

_MAX_REFERENCES, _MIN_REFERENCES = 32, 3
_SCORING_BUDGET = 100_000  # a comparison costs about the square of the number of chains


def trust(templates: pl.DataFrame) -> np.ndarray:
    """How likely an assembly is to be its own protein's real one, by the classifier and by who proposed it."""
    verdict = (
        pl.when(pl.col("chain_count") == 1)
        .then(1 - pl.col("p_biological_unused").fill_null(0))
        .otherwise(pl.col("p_biological_second").fill_null(0.5))
    )
    return templates.select((0.1 + verdict) * (1 + pl.col("is_author")) / 2).to_series().to_numpy()


def consensus_features(templates: pl.DataFrame, graphs: Sequence[Graph]) -> Features:
    """From templates in order of closeness, with the features of their interfaces."""
    is_monomer, trusts = (templates["chain_count"] == 1).to_numpy(), trust(templates)
    scores, references, speakers = _compare(templates, graphs)
    features = {"trust": trusts}

    def expected(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        heard = np.bincount(speakers[speakers >= 0], weights[speakers >= 0], len(references))
        return np.where(is_monomer, weights @ is_monomer, values @ heard) / weights.sum()

    seats, votes, geometries = (templates[name].to_numpy() for name in ("seat", "form_vote", "geometry"))
    forms, own_voices = np.sqrt(protein_forms(templates)), templates["voice"].to_numpy() + 1e-9
    features["support"] = np.bincount(geometries, own_voices)[geometries] / own_voices.sum()
    voices = {name: seats * loudness(templates, closeness) / forms for name, closeness in CLOSENESSES.items()}
    for name, weights in voices.items():
        features[f"expected_{name}"] = expected(scores, weights)
        features[f"trusted_{name}"] = expected(scores, weights * trusts)
        features[f"credible_{name}"] = expected(scores, weights * (votes / seats + 0.02))
    weights = voices["near"] * trusts
    features["trusted_share"] = expected(scores > ALIKE, weights)
    features["trusted_monomers"] = np.full(len(templates), weights @ is_monomer / weights.sum())
    features["trusted_centrality"] = expected(scores * (scores > ALIKE), weights) / features["trusted_share"].clip(1e-6)
    clusters, identities = templates["cluster_id"].to_numpy(), templates["identity"].to_numpy()
    others = np.where(clusters[:, None] != clusters[references], scores, np.nan)
    features["best_homologue_score"] = np.fmax.reduce(others, axis=1, initial=np.nan)
    # A structure that a more distant homologue shares is probably older than the target's divergence.
    farthest = np.where(others > ALIKE, identities[references], np.nan)
    features["farthest_alike"] = np.fmin.reduce(farthest, axis=1, initial=np.nan)
    return features


def _compare(templates: pl.DataFrame, graphs: Sequence[Graph]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores (N, K) against as many oligomers as time allows, their rows, and which speaks for each template."""
    sizes = templates["chain_count"].to_numpy()
    oligomers = np.flatnonzero(sizes > 1)
    count = np.clip(_SCORING_BUDGET // (sizes**2).sum(), _MIN_REFERENCES, _MAX_REFERENCES)
    references = np.sort(oligomers[most_telling(templates[oligomers])[:count]])
    scores, speakers = np.zeros((len(sizes), len(references))), np.full(len(sizes), -1)
    if len(references):
        scores[oligomers] = score_table(*([graphs[k] for k in rows.tolist()] for rows in (oligomers, references)))
        speakers = np.where(scores.max(axis=1) > ALIKE, scores.argmax(axis=1), -1)
        speakers[references] = np.arange(len(references))
    return scores, references, speakers


def most_telling(templates: pl.DataFrame) -> np.ndarray:
    """Rows by priority: the closest of each geometry, then of each protein in a geometry, then the rest in turns."""
    turn = pl.int_range(pl.len())
    order = pl.arg_sort_by(turn.over("geometry") > 0, turn.over("geometry", "cluster_id"), turn)
    return templates.select(order).to_series().to_numpy()
