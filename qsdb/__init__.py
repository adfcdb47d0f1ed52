"""The quaternary structure of the Protein Data Bank in one DuckDB file."""

from importlib import import_module
from typing import Any

from qsdb.errors import DatabaseError, InputError, QsdbError

# Imported on first use, so that a query does not pay for numba, nor a score for DuckDB.
_MODULES = {
    "assemble": "api.interfaces",
    "build": "ingest.build",
    "classify": "api.interfaces",
    "couplings": "api.evolution",
    "Database": "store.connection",
    "demo": "ingest.demo",
    "export": "api.export",
    "fetch": "ingest.fetch.mirror",
    "fingerprint": "api.fingerprint",
    "model": "api.model",
    "msa": "api.evolution",
    "open": "store.connection",
    "report": "api.report",
    "score": "api.score",
    "search": "api.search",
    "templates": "api.templates",
    "train_classifier": "api.train_classifier",
    "train_ranker": "api.train_ranker",
}
__all__ = ["DatabaseError", "InputError", "QsdbError", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'qsdb' has no attribute {name!r}")
    return getattr(import_module(f"qsdb.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
