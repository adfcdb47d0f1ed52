"""The cache of compiled kernels, in real processes.

A file where a folder should be stands for a read-only place, since permissions do not stop root.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qsdb
from qsdb.scoring.problem import inverted

SOURCE = """
import sys
import numpy as np
from qsdb.kernels import kernel

@kernel
def last(values, beyond):
    return values[len(values) - 1 + beyond]

for dtype in sys.argv[1:]:
    values = np.arange(4).astype(dtype)[:3]
    assert last(values, 0) == 2
try:
    last(values, 1)
    print("unchecked", end=" ")
except IndexError:
    print("checked", end=" ")
print("compiled" if last.stats.cache_misses else "cached")
"""


class Machine:
    """An install, a home and a temporary folder."""

    def __init__(self, root):
        self.install, self.home, self.temporary = (root / name for name in ("install", "home", "temporary"))
        for folder in (self.install, self.home, self.temporary):
            folder.mkdir()
        (self.install / "module.py").write_text(SOURCE)
        self.private = self.temporary / f"qsdb-kernels-{os.getuid()}"

    def make_read_only(self):
        (self.install / "__pycache__").touch()
        (self.home / ".cache").touch()

    def start(self, *dtypes, **variables):
        own = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
        own |= {"HOME": str(self.home), "TMPDIR": str(self.temporary)} | variables
        command = [sys.executable, self.install / "module.py", *(dtypes or ["int64"])]
        return subprocess.Popen(command, env=own, stdout=subprocess.PIPE, text=True)

    def run(self, *dtypes, **variables):
        return self.start(*dtypes, **variables).communicate()[0].strip()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_the_tests_run_kernels_under_bounds_checking():
    with pytest.raises(IndexError):
        inverted(np.array([3]), 3)


def test_with_a_read_only_install_and_home_only_a_private_folder_is_used(machine):
    machine.make_read_only()
    assert [machine.run(), machine.run()] == ["unchecked compiled", "unchecked cached"]
    [path] = machine.private.iterdir()
    written = path.stat().st_ino
    machine.private.chmod(0o777)
    assert machine.run() == "unchecked compiled"
    assert path.stat().st_ino == written
    machine.private.chmod(0o700)
    path.chmod(0o666)
    assert machine.run() == "unchecked compiled"


@pytest.mark.usefixtures("sample_db")  # which compiles the kernels that this test borrows, to save time
def test_score_and_build_work_with_a_read_only_install_and_home(machine, sample_file):
    root, package = Path(qsdb.__file__).parents[1], machine.install / "qsdb"
    machine.private.mkdir(0o700)
    for name, target in (("qsdb", package), ("ingest", package / "ingest"), ("sql", package / "sql")):
        shutil.copytree(root / name, target, ignore=shutil.ignore_patterns("__pycache__"))
        for compiled in (root / name).rglob("*.kernel"):
            shutil.copy(compiled, machine.private)
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()
    machine.home.rmdir()
    machine.home.touch()
    for compiled in machine.private.glob("contacts.*"):
        compiled.unlink()

    def qsdb_command(*arguments):
        variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        variables |= {"HOME": str(machine.home), "XDG_CACHE_HOME": "", "TMPDIR": str(machine.temporary)}
        command = [sys.executable, "-m", "qsdb", *map(str, arguments)]
        return subprocess.check_output(command, cwd=machine.install, env=variables, text=True)

    dimers = sample_file("1hvr"), sample_file("4e43")
    assert "1.000" in qsdb_command("score", dimers[0], dimers[0])
    assert list(machine.private.glob("contacts.*"))
    qsdb_command("build", *dimers, "--db", machine.temporary / "qsdb.duckdb", "--jobs", 1)
    with qsdb.open(machine.temporary / "qsdb.duckdb") as database:
        assert len(database.sql("from qs_scores")) == 1


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
def test_another_users_folder_is_not_used(machine):
    machine.make_read_only()
    machine.private.mkdir(0o755)
    os.chown(machine.private, 12345, 12345)
    assert machine.run() == "unchecked compiled"
    assert not list(machine.private.iterdir())


def test_processes_that_fill_the_cache_at_once_keep_their_variants_apart(machine):
    variants = [("int8", {}), ("float64", {"NUMBA_CPU_NAME": "generic"}), ("int8", {"NUMBA_BOUNDSCHECK": "1"})]
    processes = [machine.start(dtype, **variables) for dtype, variables in variants]
    assert [process.communicate()[0].split()[1] for process in processes] == ["compiled"] * 3
    assert len(list(machine.install.glob("__pycache__/*"))) == 3  # and no index that they could race for
    found = [machine.run(dtype, **variables) for dtype, variables in variants]
    assert found == ["unchecked cached", "unchecked cached", "checked cached"]
    assert machine.run("float64") == "unchecked compiled"


def test_a_damaged_or_outdated_file_is_replaced(machine):
    machine.run()
    [path] = machine.install.glob("__pycache__/*")
    path.write_bytes(path.read_bytes()[:100])
    assert machine.run() == "unchecked compiled"
    (machine.install / "module.py").write_text(SOURCE + "\n")
    assert machine.run() == "unchecked compiled"
    assert len(list(machine.install.glob("__pycache__/*"))) == 1 and not path.exists()
