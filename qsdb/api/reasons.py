"""Why a stored entry's interfaces were judged as they were, from their stored features."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import polars as pl

from qsdb.errors import InputError
from qsdb.interface.classifier import Classifier
from qsdb.interface.summary import SUMMARIZED, summarize
from qsdb.store.browsing import listing, load_classifier
from qsdb.store.connection import Database
from qsdb.store.light import is_light

_classifiers: WeakKeyDictionary[Database, Classifier] = WeakKeyDictionary()


def with_reasons(database: Database, entry_id: str, interfaces: pl.DataFrame) -> pl.DataFrame:
    """Add the `reasons` and the `summary` that `classify` gives to some rows of the view `interfaces`."""
    features = listing(database, "entry_features", entry=entry_id).rows
    words = pl.DataFrame(schema=dict.fromkeys(("interface_id", "reasons", "summary"), pl.String))
    if len(features) and not is_light(database.connection):
        with suppress(InputError):  # a model that another version of qsdb stored leaves the probabilities unexplained
            words = _explained(database, features)
    rows = interfaces.join(words, on="interface_id", how="left", maintain_order="left")
    return rows.with_columns(reasons=pl.coalesce("unjudged_reason", "reasons"))


def _explained(database: Database, features: pl.DataFrame) -> pl.DataFrame:
    if database not in _classifiers:
        _classifiers[database] = Classifier(*load_classifier(database))
    return features.select(
        "interface_id",
        reasons=_classifiers[database].predict(features)["reasons"],
        summary=pl.Series(map(summarize, features.select(SUMMARIZED).to_dicts()), dtype=pl.String),
    )
