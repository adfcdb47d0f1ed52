import csv
import io

import duckdb
import gemmi
import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.csv_text import csv_text, guarded, guarded_sql, unguarded


def read(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "@SUM(A1)", "-2+3+cmd|' /C calc'!A0", "+A1", "\t=1", "-x,y,z\n=1", "-x,y,f()"]
)
def test_formulas_are_guarded(text):
    assert guarded(text) == f"'{text}" and unguarded(guarded(text)) == text


def test_numbers_and_the_operators_of_every_space_group_are_not():
    operators = {operator.triplet() for group in gemmi.spacegroup_table() for operator in group.operations()}
    for text in [*operators, "-y+1,-x+1,-z+1", "-1", "-0.5", "-1e-05", "-", "", "a=b"]:
        assert guarded(text) == text


def test_python_polars_and_sql_agree():
    rng = np.random.default_rng(0)
    pieces = ["-", "+", "=", "@", "\t", "\n", "x", "1", "/2", ",", ",-y,z", ".5", "é", "("]
    texts = ["".join(rng.choice(pieces, rng.integers(1, 5))) for _ in range(3000)]
    expected = list(map(guarded, texts))
    assert {text == cell for text, cell in zip(texts, expected, strict=True) if text[0] == "-"} == {True, False}
    assert read(csv_text(pl.DataFrame({"=a": texts}))) == [["'=a"], *([cell] for cell in expected)]
    rows = duckdb.execute(f"select {guarded_sql('text')} from unnest(?) as _(text)", [texts]).fetchall()
    assert [cell for (cell,) in rows] == expected


def test_gemmi_reads_the_operators_of_commands_and_exports(cli, sample_db, tmp_path):
    qsdb.export(tmp_path, db=sample_db, tables="interfaces", format="csv")
    printed = cli("sql", "from interfaces", "--db", sample_db, "--format", "csv").out
    for text in (printed, (tmp_path / "interfaces.csv").read_text()):
        operators = {row["symmetry_operator"] for row in csv.DictReader(io.StringIO(text))} - {""}
        assert any(operator.startswith("-") for operator in operators)
        assert all(gemmi.Op(operator).triplet() == operator for operator in operators)
