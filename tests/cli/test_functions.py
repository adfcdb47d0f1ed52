"""Each command is a function with the same options."""

import inspect

import pytest
from typer.main import get_command

import qsdb
from qsdb.cli import app

COMMANDS = dict(get_command(app).commands)
COMMANDS |= {f"train_{name}": command for name, command in COMMANDS.pop("train").commands.items()}
PLURALS = {
    "table": "tables",
    "cluster": "clusters",
    "protein": "proteins",
    "state": "states",
}  # repeated options of `export`


@pytest.mark.parametrize("name", COMMANDS)
def test_the_function_takes_every_option(name):
    is_method = name not in qsdb.__all__
    parameters = inspect.signature(getattr(qsdb.Database if is_method else qsdb, name)).parameters
    options = {each.name for each in COMMANDS[name].params if each.param_type_name == "option"}
    if name != "export":
        options.discard("format")  # how to print
    if is_method:
        options.discard("db")
    assert not {option for option in options if not {option, PLURALS.get(option)} & set(parameters)}


def test_structures_may_come_in_lists_and_sequences_in_a_dict(sample_db, sample_structure):
    ids = qsdb.open(sample_db).sql("select assembly_id from assemblies where entry_id = '3o21' order by 1").to_series()
    assert qsdb.score("6flr", ids, "3p3w", db=sample_db).equals(qsdb.score("6flr", *ids, "3p3w", db=sample_db))
    assert [panel.title for panel in qsdb.view(list(ids), db=sample_db).panels] == list(ids)
    named = {entry_id: sample_structure(entry_id).chains[0].sequence for entry_id in ("1ubi", "1hvr")}
    assert set(qsdb.templates(named, batch=True, db=sample_db, jobs=1)["query"]) == set(named)
