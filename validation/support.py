"""The lookups that `support` is fitted and measured on. Run as a module, it writes the shipped weights."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import qsdb
from benchmarks.common import whole_db
from benchmarks.kept import kept
from qsdb.api.lookup import BATCH, answer_hits, describe_templates
from qsdb.learning.ranker.cases import families_of, find_relatives, is_of_whole_target, target_queries
from qsdb.learning.support import fit_support
from qsdb.store.connection import Database
from qsdb.store.templates import load_library
from qsdb.store.training import load_targets
from qsdb.templates.candidates import search_queries
from qsdb.templates.query import Limits
from qsdb.templates.support import SHIPPED, choice_rows, make_choices
from validation.trusted import stored_targets, trusted_targets

MAX_IDENTITIES = (1.0, 0.95, 0.5)
ABOUT = ("target_id", "is_trusted", "max_identity", "is_closest", "is_commonest")  # columns that are not for the fit


def support_targets(database: Database) -> pl.DataFrame:
    """QSbio's, and the best assemblies of the other sequence clusters."""
    trusted = trusted_targets(database)
    others = stored_targets(database, load_targets(database)["target_id"].to_list())
    others = others.join(trusted, "cluster_id", "anti", maintain_order="left")
    return pl.concat([trusted.with_columns(is_trusted=True), others.with_columns(is_trusted=False)])


def support_rows(database: Database) -> pl.DataFrame:
    """A row for each stoichiometry that each target's templates have, without its own entry, at each limit."""
    targets = support_targets(database)
    homologues, choices, labels = [], [], []
    for start in range(0, len(targets), BATCH):
        own = targets[start : start + BATCH]
        queries = target_queries(own, None)
        hits = search_queries(load_library(database), queries, Limits(), 1)
        homologues += [{stored for found in each for stored in found} for each in hits]
        truths = dict(own["target_id", "stoichiometry"].rows())
        for limit in MAX_IDENTITIES:
            for lookup, found in _choices(database, queries, hits, Limits(limit)):
                templates = lookup.templates
                commonest = templates["stoichiometry"][templates["consensus_geometry"].fill_null(0).arg_max()]
                picks = {"is_right": truths[lookup.query.name], "is_closest": templates["stoichiometry"][0]}
                marks = {name: found.labels == label for name, label in (picks | {"is_commonest": commonest}).items()}
                labels.append(pl.DataFrame({"target_id": lookup.query.name, "max_identity": limit, **marks}))
                choices.append(found)
    families = families_of(find_relatives(targets["sequences"].to_list(), homologues))
    about = targets.select("target_id", "is_trusted", family=families, weight=np.bincount(families)[families] ** -0.5)
    return choice_rows(choices).hstack(pl.concat(labels).join(about, "target_id", maintain_order="left"))


def _choices(database, queries, hits, limits) -> Iterator:
    for answers in answer_hits(database, queries, hits, limits):
        lookups = [answer.lookups[0] for answer in answers if is_of_whole_target(answer)]
        for lookup, described in zip(lookups, describe_templates(database, lookups), strict=True):
            yield lookup, make_choices(lookup.templates, described)


def kept_rows() -> pl.DataFrame:
    return kept("support-rows", lambda: support_rows(qsdb.open(whole_db())))


def ship(rows: pl.DataFrame) -> None:
    fit_support(rows.drop(ABOUT)).write_csv(SHIPPED, separator="\t", float_precision=6)


if __name__ == "__main__":
    ship(kept_rows())
