"""The probability of each stoichiometry of a region, from the votes and from how well the query fits each interface.

It is a softmax over the templates' stoichiometries and one more choice, that none of them is right. A softmax
seeks the one right answer, so a part is left to the votes of the query's own structures, if there are any.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from qsdb.learning.linear import linear_terms
from qsdb.templates.description import Described
from qsdb.templates.ranker import MAX_IDENTITY
from qsdb.templates.segments import MOST
from qsdb.templates.votes import CLOSENESS, loudness, protein_forms

SHIPPED = Path(__file__).with_name("data") / "support.tsv"

OWN_PART = 0.4  # of the support, which the query's own structures share out, so that a second real state shows

_CLOSENESSES = (0, 4, CLOSENESS, 20)
_FLOOR = 0.01  # under a logarithm
_FROM_ALIGNMENTS = "^(fingerprint_.*|core_variability)$"  # which the fit has none of


class Choices(NamedTuple):
    """The S stoichiometries of a lookup's N templates."""

    labels: np.ndarray  # (S,)
    of_templates: np.ndarray  # (N,): indexes of those
    names: list[str]
    values: np.ndarray  # (S, len(names)), with NaN where there is no evidence


def make_choices(templates: pl.DataFrame, described: Described) -> Choices:
    """From a lookup's templates, with their votes, and the ranker's features of some of them."""
    labels, own = np.unique(templates["stoichiometry"].to_numpy(), return_inverse=True)
    features, voices = _vote_features(templates, own)
    known = described.known.drop(_FROM_ALIGNMENTS)
    values = known.to_numpy()
    weights = (own[described.rows] == np.arange(len(labels))[:, None]) * voices[described.rows]
    heard = weights @ ~np.isnan(values)
    means = weights @ np.nan_to_num(values) / np.where(heard > 0, heard, np.nan)
    # A well-fitting monomer and a well-fitting oligomer are different kinds of evidence.
    is_monomer = features["is_monomer"][:, None] > 0
    blocks = [*features.values(), np.where(is_monomer, means, np.nan), np.where(is_monomer, np.nan, means)]
    names = [*features, *(f"{kind}_{name}" for kind in ("monomer", "oligomer") for name in known.columns)]
    return Choices(labels, own, names, np.column_stack(blocks))


def choice_rows(choices: Sequence[Choices]) -> pl.DataFrame:
    """A row for each stoichiometry: the number of its `lookup`, and its features."""
    rows = pl.from_numpy(np.vstack([each.values for each in choices]), choices[0].names, orient="row")
    return rows.with_columns(lookup=np.repeat(np.arange(len(choices)), [len(each.labels) for each in choices]))


def softmax(scores: np.ndarray, lookups: np.ndarray) -> np.ndarray:
    """Within each lookup, beside a choice of none whose score is 0."""
    odds = np.exp(scores)
    return odds / (1 + np.bincount(lookups, odds))[lookups]


def probabilities(weights: pl.DataFrame, rows: pl.DataFrame) -> np.ndarray:
    """For each of `choice_rows`, by a table as `learning.linear` lays them out."""
    lookups, own = rows["lookup"].to_numpy(), rows["own_share"].to_numpy()
    set_aside = OWN_PART * np.bincount(lookups, own)[lookups]
    return (1 - set_aside) * softmax(linear_terms(weights, rows).sum(axis=1), lookups) + OWN_PART * own


@cache
def shipped_weights() -> pl.DataFrame:
    return pl.read_csv(SHIPPED.read_bytes(), separator="\t", infer_schema_length=None)


def support_columns(templates: pl.DataFrame, choices: Choices, chances: np.ndarray) -> dict[str, np.ndarray]:
    """Each stoichiometry's chance goes to its geometries by their votes, and they are numbered from the likeliest."""
    own, geometries = choices.of_templates, templates["geometry"].to_numpy()
    voices = templates["voice"].to_numpy() + 1e-12
    shares = np.bincount(geometries, voices)[geometries] / np.bincount(own, voices)[own]
    of_stoichiometry, support = chances[own].round(6), (chances[own] * shares).round(6)
    keys = np.column_stack([-chances[own], own, -shares, geometries])
    ranks = np.unique(keys, axis=0, return_inverse=True)[1]
    return {"support": support, "stoichiometry_support": of_stoichiometry, "geometry": ranks + 1}


def _vote_features(templates: pl.DataFrame, own: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """(S,) arrays by name, and each template's voice."""

    def column(name: str) -> np.ndarray:
        return templates[name].cast(pl.Float64).fill_null(0).to_numpy()

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(own, values)

    def highest(values: np.ndarray) -> np.ndarray:
        found = np.full(own.max() + 1, -np.inf)
        np.maximum.at(found, own, values)
        return found

    def in_best_geometry(values: np.ndarray) -> np.ndarray:
        return highest(np.bincount(geometries, values)[geometries])

    geometries, forms = templates["geometry"].to_numpy(), protein_forms(templates)
    identity, coverage, credence = column("identity"), column("coverage"), column("credence").clip(_FLOOR)
    seats, votes = column("seat") + 1e-9, column("form_vote") + 1e-9
    behind, sizes = identity - identity.max(), highest(column("chain_count"))
    louds = {each: loudness(templates, each) / np.sqrt(forms) for each in _CLOSENESSES}
    features = {"constant": np.ones(len(sizes))}
    for closeness, loud in louds.items():
        voices = votes * loud / (votes @ loud)
        features[f"share_{closeness}"] = total(voices)
        features[f"log_share_{closeness}"] = np.log(total(voices) + _FLOOR)
        features[f"log_best_geometry_{closeness}"] = np.log(in_best_geometry(voices) + _FLOOR)
    voices, unjudged = votes * louds[CLOSENESS], seats * louds[CLOSENESS]
    is_alone, is_monomer = column("other_chains") == 0, sizes == 1
    from_lattice = unjudged * column("lattice_confidence") * is_alone / unjudged.sum()
    is_own = (identity > MAX_IDENTITY) & (coverage >= MOST)
    is_part = (sizes % sizes[:, None] == 0) & (sizes > sizes[:, None]) & ~is_monomer[:, None]
    means = {"is_bound": ~is_alone, "has_other_polymers": column("has_other_polymers")}
    features |= {name: total(voices * values) / total(voices) for name, values in means.items()}
    features |= {
        "agreement": in_best_geometry(voices) / total(voices),
        "log_forms": np.log1p(in_best_geometry(votes)),
        "log_proteins": np.log1p(in_best_geometry(votes / forms)),
        "log_voice": np.log(total(votes * louds[4]) + _FLOOR),
        "unjudged_share": total(unjudged) / unjudged.sum(),
        "own_share": total(votes * is_own) / max(seats @ is_own, votes @ is_own, 1),
        "lattice_share": (sizes[:, None] == column("lattice_chain_count")) @ from_lattice,
        "share_of_multiples": is_part @ features[f"share_{CLOSENESS}"],
        "share_of_parts": is_part.T @ features[f"share_{CLOSENESS}"],
        "log_identity": np.log(highest(identity) + _FLOOR),
        "identity_behind": highest(behind),
        "credible_identity_behind": highest(behind + np.log(credence) / 10),
        "coverage_behind": highest(coverage) - coverage.max(),
        "best_credence": highest(credence),
        "is_monomer": is_monomer.astype(float),
        "is_dimer": sizes == 2,
        "is_odd": (sizes % 2 == 1) & ~is_monomer,
        "log_chain_count": np.log(sizes),
        "log_choices": np.full(len(sizes), np.log(len(sizes))),
        "log_all_forms": np.full(len(sizes), np.log1p(seats.sum())),
    }
    return features, voices
