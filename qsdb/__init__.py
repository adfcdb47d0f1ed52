"""The quaternary structure of the Protein Data Bank in one DuckDB file."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from qsdb.errors import DatabaseError, InputError, QsdbError

if TYPE_CHECKING:  # which would otherwise take the names for the subpackages
    from qsdb.api.states import states as states
    from qsdb.api.templates import templates as templates

# Imported on first use, so that a query does not pay for numba, nor a score for DuckDB.
_MODULES = {
    "assemble": "api.assemble",
    "build": "ingest.build",
    "classify": "api.interfaces",
    "compile": "compiling",
    "couplings": "api.evolution",
    "Database": "store.connection",
    "demo": "ingest.demo",
    "export": "api.export",
    "fetch": "ingest.fetch.mirror",
    "fingerprint": "api.fingerprint",
    "light": "ingest.light",
    "model": "api.model",
    "msa": "api.evolution",
    "open": "store.connection",
    "report": "api.report",
    "score": "api.score",
    "search": "api.search",
    "serve": "web.server",
    "states": "api.states",
    "stats": "api.states",
    "templates": "api.templates",
    "train_classifier": "api.train_classifier",
    "train_ranker": "api.train_ranker",
    "view": "api.view",
}
__all__ = ["DatabaseError", "InputError", "QsdbError", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'qsdb' has no attribute {name!r}")
    return getattr(import_module(f"qsdb.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


class _Package(ModuleType):
    """Importing a subpackage binds its name here, which would hide the functions `states` and `templates`."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _MODULES or not isinstance(value, ModuleType):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
