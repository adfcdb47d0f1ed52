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
