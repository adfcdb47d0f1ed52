"""The table of features of one lookup's templates, for training and for ranking alike."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qsdb.templates import features
from qsdb.templates.consensus import consensus_features, most_telling
from qsdb.templates.footprints import Footprints, make_footprints
from qsdb.templates.lookup import Lookup
from qsdb.templates.predictor import Predictor
from qsdb.templates.sites import (
    Details,
    Shortlist,
    are_measured,
    fold_coordinates,
    interface_features,
    make_patches,
    make_sites,
)

MAX_DESCRIBED = 200  # templates, beyond the closest of each geometry

_FROM_LOOKUP = (
    *("identity", "coverage", "chain_count", "other_chains", "is_author", "resolution", "credence", "entries"),
    *("crystal_forms", "sequence_clusters", "consensus_state", "consensus_stoichiometry", "consensus_geometry"),
)
_RELATIVE = ("identity_chain", "similarity_chain", "observed_coverage", "trusted_near", "credible_near", "support")
_RELATIVE_MEASURED = ("buried_similarity", "buried_area")
# What is known in a database built without its interface stage.
_WITHOUT_AREAS = (
    *_FROM_LOOKUP,
    *_RELATIVE,
    *("log_e_value", "sequence_count", "entry_assemblies", "best_identity", "template_coverage", "gap_rate"),
    *("best_homologue_score", "farthest_alike", "is_leading", "profile_entropy"),
    *(f"{name}_behind" for name in _RELATIVE),
)
NEEDS_AREAS = pl.exclude(*_WITHOUT_AREAS, "^(expected|trusted|credible)_.*$")


@dataclass(frozen=True, eq=False)
class Described:
    """N of a lookup's templates, with all but the features that need the predictor."""

    rows: np.ndarray  # (N,), rising: in the lookup's templates
    known: pl.DataFrame
    is_measured: np.ndarray  # (N,)
    footprints: Footprints
    profiles: list[np.ndarray]

    def table(self, predictor: Predictor) -> pl.DataFrame:
        """A column of numbers for each feature, with nulls where there is no evidence."""
        predicted = features.agreement_features(self.footprints, self.profiles, predictor)
        values = {name: np.where(self.is_measured, own, np.nan) for name, own in predicted.items()}
        return self.known.hstack(pl.DataFrame(values, nan_to_null=True).cast(pl.Float64))


def shortlist_templates(lookup: Lookup) -> tuple[np.ndarray, Shortlist]:
    """The rows of the most telling templates, as many as there is time to describe, and their shortlist."""
    count = max(MAX_DESCRIBED, lookup.templates["geometry"].n_unique())
    rows = np.sort(most_telling(lookup.templates)[:count])
    templates = lookup.templates.with_columns(entry_assemblies=pl.len().over("entry_id"))[rows]
    return rows, Shortlist(lookup, templates, [lookup.matches[k] for k in rows])


def describe(rows: np.ndarray, shortlist: Shortlist, details: Details) -> Described:
    """From the result of `shortlist_templates`, and what is stored on it."""
    templates, query = shortlist.templates, shortlist.lookup.query
    alignments = query.alignments or (None,) * len(query.sequences)
    graphs = [match.graph for match in shortlist.matches]
    interfaces = interface_features(shortlist, details)
    prints = make_footprints(query.sequences, make_sites(shortlist, details))
    profiles = features.target_profiles(prints, alignments)
    folds = [fold_coordinates(*fold, details) if fold else None for fold in shortlist.folds]
    found = (
        features.sequence_features(prints)
        | features.composition_features(prints, profiles)
        | features.patch_features(prints, make_patches(shortlist, details))
        | features.fingerprint_features(prints, alignments, folds)
        | consensus_features(templates.hstack(interfaces), graphs)
        | {"energy": features.interaction_energies(prints, graphs)}
    )
    own = templates.select(*_FROM_LOOKUP, "entry_assemblies", log_e_value=pl.col("e_value").clip(1e-200).log10())
    known = own.hstack(interfaces).hstack(pl.DataFrame(found, nan_to_null=True))
    merit = pl.col("identity_chain") + pl.col("trusted_nearest") + pl.col("trust") / 10
    relative = pl.col(*_RELATIVE, *_RELATIVE_MEASURED)
    known = known.with_columns(
        (relative - relative.max()).name.suffix("_behind"),
        sequence_count=len(query.sequences),
        best_identity=pl.col("identity_chain").max(),
        is_leading=merit.fill_null(0).rank("ordinal", descending=True).over(pl.col("chain_count") == 1) == 1,
    )
    known, is_measured = known.cast(pl.Float64), are_measured(shortlist, details)
    if not is_measured.all():
        known = known.with_columns(pl.when(pl.Series(is_measured)).then(NEEDS_AREAS))
    return Described(rows, known, is_measured, prints, profiles)
