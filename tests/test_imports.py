"""Imports run one way: science, then the store, then the build, then the functions, then the commands."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

BASICS = {path.stem for path in (ROOT / "qsdb").glob("*.py")} - {"__init__", "__main__"}
SCIENCE = {"states", "sequence", "structure", "scoring", "interface", "evolution", "modelling", "templates", "learning"}
DATABASE = {"store", "sql", "duckdb"}
MAY_IMPORT = {
    **dict.fromkeys(BASICS, BASICS),
    **dict.fromkeys(SCIENCE, BASICS | SCIENCE),
    "plots": BASICS | SCIENCE,
    "sql": set(),
    "store": BASICS | SCIENCE | DATABASE,
    "ingest": BASICS | SCIENCE | DATABASE,
    "api": BASICS | SCIENCE | {"store", "plots"},
    "web": BASICS | SCIENCE | {"store", "plots", "api"},
    "cli": BASICS | SCIENCE | {"store", "api", "ingest", "qsdb"},
}
LAYERS = {*MAY_IMPORT, "duckdb"}


def modules():
    for folder, package in (("qsdb", "qsdb"), ("ingest", "qsdb.ingest"), ("sql", "qsdb.sql")):
        for path in sorted((ROOT / folder).rglob("*.py")):
            name = ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts])
            if name not in ("qsdb.__init__", "qsdb.__main__"):
                yield name, path.read_text(encoding="utf-8")


def imported_layers(name, source):
    """Wherever in the module they are imported. The package itself, with its public functions, is `qsdb`."""
    for node in ast.walk(ast.parse(source)):
        targets = []
        if isinstance(node, ast.Import):
            targets = [each.name for each in node.names if each.name != "qsdb" or each.asname]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "qsdb" and node.attr != "__file__":
            targets = [f"qsdb.{node.attr}"]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            targets = [f"{base}.{each.name}" for each in node.names]
        for top, second, *_ in (f"{target}.".split(".") for target in targets):
            if top == "duckdb":
                yield top
            elif top == "qsdb":
                yield second if second in LAYERS else top


def test_imports_run_one_way():
    faults = []
    for name, source in modules():
        layer = name.split(".")[1]
        assert layer in MAY_IMPORT, f"say what qsdb.{layer} may import"
        faults += [(name, other) for other in set(imported_layers(name, source)) - MAY_IMPORT[layer] - {layer}]
    assert not faults


@pytest.mark.parametrize(
    ("source", "layer"),
    [
        ("def f():\n    from qsdb.store.loading import load_chains", "store"),
        ("from qsdb import sql", "sql"),
        ("from ..api import score", "api"),
        ("import duckdb as db", "duckdb"),
        ("import qsdb\nqsdb.open()", "qsdb"),
    ],
)
def test_every_form_of_import_is_seen(source, layer):
    assert list(imported_layers("qsdb.scoring.qs", source)) == [layer]
