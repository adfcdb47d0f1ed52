import re
from pathlib import Path

import polars as pl

import qsdb
from qsdb.ingest import pipeline, schema
from qsdb.ingest.stages.entries.stage import INGEST
from tests.building import items

RUNNERS_OWN = {
    "build.items",
    "build.failures",
    "build.regroupings",
    "main.build_changes",
    "main.build_stages",
    "main.qsdb_format",
}


def test_every_table_is_declared_by_a_stage():
    declared = {table.name for stage in pipeline.STAGES for table in stage.tables}
    tables = {name for name, kind in schema.own_relations().items() if kind == "table"}
    assert {name if "." in name else f"main.{name}" for name in declared} == tables - RUNNERS_OWN


def test_each_stage_runs_once_and_after_those_that_it_needs():
    names = [stage.name for stage in pipeline.STAGES]
    assert len(set(names)) == len(names)
    for place, stage in enumerate(pipeline.STAGES):
        assert {need.name for need in stage.needs} <= set(names[:place])


def test_the_stage_in_the_manual_is_run_and_kept_current(folder, db, monkeypatch, quick):
    page = (Path(__file__).parents[2] / "docs/contributing.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"## Adding a stage.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    tables = schema.definitions() + "create table if not exists title_lengths (entry_id varchar, length integer);"
    monkeypatch.setattr(schema, "definitions", lambda: tables)
    monkeypatch.setattr(pipeline, "STAGES", pipeline.with_needs(INGEST, names["TITLES"]))
    assert items(qsdb.build(folder, db=db, interfaces=False))["titles"] == 3
    (folder / "1ubi.pdb.gz").unlink()
    assert "titles" not in items(qsdb.build(folder, db=db, prune=True))
    found = qsdb.open(db).sql("from title_lengths left join entries using (entry_id)")
    assert len(found) == 2 and found.select(pl.col("title").str.len_chars() == pl.col("length")).to_series().all()
