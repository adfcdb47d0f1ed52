"""Why a stored entry's interfaces were judged as they were, from their stored features."""

from weakref import WeakKeyDictionary

import polars as pl

from qsdb.interface.classifier import Classifier
from qsdb.interface.summary import SUMMARIZED, summarize
from qsdb.store.browsing import listing, load_classifier
from qsdb.store.connection import Database
from qsdb.store.light import is_light

_classifiers: WeakKeyDictionary[Database, Classifier] = WeakKeyDictionary()


def with_reasons(database: Database, entry_id: str, interfaces: pl.DataFrame) -> pl.DataFrame:
    """Add the `reasons` and the `summary` that `classify` gives to some rows of the view `interfaces`."""
    features = listing(database, "entry_features", entry=entry_id).rows
    if not len(features) or is_light(database.connection):
        return interfaces.with_columns(reasons="unjudged_reason", summary=pl.lit(None, pl.String))
    if database not in _classifiers:
        _classifiers[database] = Classifier(*load_classifier(database))
    words = features.select(
        "interface_id",
        reasons=_classifiers[database].predict(features)["reasons"],
        summary=pl.Series(map(summarize, features.select(SUMMARIZED).to_dicts()), dtype=pl.String),
    )
    rows = interfaces.join(words, on="interface_id", how="left", maintain_order="left")
    return rows.with_columns(reasons=pl.coalesce("unjudged_reason", "reasons"))
