"""The committed tree, installed outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

import qsdb

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, requirement = tmp_path / "env/bin/pip", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(pip, "wheel", "--quiet", "--no-deps", requirement, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    run(pip, "install", "--quiet", requirement, cwd=tmp_path)
    (tmp_path / "ingest.py").write_text("raise RuntimeError('a file of the user shadows the package')")
    assert "A60B60C60" in run(tmp_path / "env/bin/python", "-m", "qsdb", "demo", cwd=tmp_path)


def test_an_old_duckdb_client_reads_every_view(tmp_path):
    database = qsdb.demo(db=tmp_path / "qsdb.duckdb")
    views = database.sql("select view_name from duckdb_views() where not internal").to_series()
    queries = [f"select count(*) from {view}" for view in views]
    queries += [f"from {name} order by all" for name in ("heterogeneity(0.5)", "qs_clusters(0.5)")]
    chosen = "['3o21', '3p3w', '6flr', '1hvr']"
    subsets = (f"heterogeneity_of(0.5, {chosen})", f"qs_clusters_of(0.5, {chosen})", f"states_of({chosen})")
    queries += [f"from {name} order by all" for name in (*subsets, "heterogeneity_by(0.5, 'taxon')")]
    queries += ["select assembly_id, round(consensus_geometry, 9) from consensus order by all"]
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(tmp_path / "env/bin/pip", "install", "--quiet", "duckdb==1.2.2", cwd=tmp_path)
    connect = "import duckdb, sys; c = duckdb.connect('qsdb.duckdb', True)"
    script = f"{connect}; print([c.sql(q).fetchall() for q in sys.argv[1:]])"
    answers = run(tmp_path / "env/bin/python", "-c", script, *queries, cwd=tmp_path)
    assert answers.strip() == str([database.connection.sql(query).fetchall() for query in queries])
