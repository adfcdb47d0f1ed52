"""Every `sh`, `python` and `sql` block of the manual runs, page by page, on the demo's database."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import qsdb

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|sql)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, sample_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shutil.copy(sample_db, "qsdb.duckdb")
    shutil.copytree(ROOT / "qsdb/data", "qsdb-sample", ignore=shutil.ignore_patterns("*.md"))
    names = {}
    for language, code in blocks(page):
        if language == "sh":
            done = subprocess.run(["bash", "-euo", "pipefail", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr
        elif language == "python":
            exec(code, names)
        else:
            assert qsdb.open().sql(code).width


def test_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
