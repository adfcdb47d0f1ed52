"""Every `sh`, `python` and `sql` block of the manual runs on the demo's database, and every query gives rows."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import qsdb
from tests.synthetic import text_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BEYOND_THE_SAMPLE = "-- The sample has no such case."
TWO_OPINIONS = """\
REMARK 350 BIOMOLECULE: 1
REMARK 350 AUTHOR DETERMINED BIOLOGICAL UNIT: DIMERIC
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A, B
{identity}REMARK 350 BIOMOLECULE: 2
REMARK 350 SOFTWARE DETERMINED QUATERNARY STRUCTURE: MONOMERIC
REMARK 350 APPLY THE FOLLOWING TO CHAINS: A
{identity}"""


def blocks(page):
    return re.findall(r"^```(sh|python|sql)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def disputed_db(tmp_path_factory, sample_file):
    """HIV protease in two crystal forms, each a dimer to its authors and a monomer to the software.

    A third entry is a monomer with no ligand, and all are said to be a human enzyme.
    """
    folder = tmp_path_factory.mktemp("disputed")
    for entry_id in ("1hvr", "4e43"):
        text = text_of(sample_file(entry_id))
        identity = "".join(re.findall(r"REMARK 350   BIOMT.*\n", text)[:3])
        text = re.sub(r"(REMARK 350.*\n)+", TWO_OPINIONS.format(identity=identity), text)
        text = text.replace("TAXID: 11676", "TAXID: 9606").replace("ENGINEERED: YES", "EC: 3.4.23.16")
        (folder / f"{entry_id}.pdb").write_text(text)
    lines = (folder / "1hvr.pdb").read_text().splitlines(keepends=True)
    (folder / "apo.pdb").write_text("".join(x for x in lines if not re.match(r"REMARK 350|HETATM|ATOM.{17}B", x)))
    qsdb.build(folder, db=folder / "qsdb.duckdb", jobs=1, interfaces=False)
    return folder / "qsdb.duckdb"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, sample_db, disputed_db, tmp_path, monkeypatch):
    if any(re.search(r"qsdb[ .]model\b", code) for _, code in blocks(page)):
        pytest.importorskip("openmm")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shutil.copy(sample_db, "qsdb.duckdb")
    shutil.copytree(ROOT / "qsdb/data", "qsdb-sample", ignore=shutil.ignore_patterns("*.md"))
    names = {}
    for language, code in blocks(page):
        if language == "sh":
            done = subprocess.run(["bash", "-euo", "pipefail", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr
            for quoted in re.findall(r'^qsdb sql ("[^"]*")', code, re.MULTILINE):
                assert qsdb.open().sql(*shlex.split(quoted)).height, quoted
        elif language == "python":
            exec(code, names)
        else:
            assert qsdb.open(disputed_db if code.startswith(BEYOND_THE_SAMPLE) else None).sql(code).height, code


def test_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
