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
from qsdb import compiling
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
print("compiled" if "numba.np.arraymath" in sys.modules else "cached")  # loading needs none of the compiler
"""

CALLS = """
import numba
import numpy as np
from qsdb.kernels import kernel

@kernel
def ratio(a, b):
    return a / b

@kernel(error_model="numpy")
def scaled(values, b):
    copy = np.zeros(len(values))
    copy[0] = ratio(values[0], b)
    return copy

print(scaled(np.array([4.0]), 2.0)[0], ratio(6.0, 2.0), end=" ")
try:
    scaled(np.array([4.0]), 0.0)
except ZeroDivisionError:
    print("raised", end=" ")
print(numba.njit(lambda size: np.zeros(size).sum() + 6)(3))  # a user's own code, which shares numba's helpers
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
        own |= {"HOME": str(self.home), "TMPDIR": str(self.temporary), "NUMBA_CACHE_DIR": ""} | variables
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
    for compiled in Path(os.environ.get("NUMBA_CACHE_DIR") or machine.home).glob("qsdb/*.kernel"):
        shutil.copy(compiled, machine.private)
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
        variables = os.environ | {"NUMBA_CACHE_DIR": ""}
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


def test_of_processes_that_need_one_kernel_only_one_compiles_it(machine):
    processes = [machine.start() for _ in range(3)]
    assert sorted(process.communicate()[0].split()[1] for process in processes) == ["cached", "cached", "compiled"]


def test_compiling_is_announced_and_loading_is_not(machine, capfd):
    machine.run()
    assert "Compiling __main__.last for this machine" in capfd.readouterr().err
    machine.run()
    assert not capfd.readouterr().err


def test_a_callee_keeps_its_own_options_and_python_can_call_it_too(machine):
    (machine.install / "module.py").write_text(CALLS)
    assert [machine.run(), machine.run()] == ["2.0 3.0 raised 6.0"] * 2


def test_compile_leaves_nothing_for_a_score_to_compile(sample_file, monkeypatch, cli):
    monkeypatch.setattr(compiling, "EXERCISES", ("small_scores", "large_scores", "interfaces"))
    assert cli("compile", "--jobs", 2).err.endswith("Compiled 3 of 3\n")
    command = [sys.executable, "-m", "qsdb", "score", sample_file("3nap"), sample_file("3nap")]
    assert "Compiling" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_compile_names_what_went_wrong(monkeypatch, cli):
    monkeypatch.setattr(compiling, "EXERCISES", ("absent",))
    status, _, err = cli("compile")
    assert status == 1 and "could not compile the kernels of absent: KeyError" in err


def test_a_damaged_or_outdated_file_is_replaced(machine):
    machine.run()
    [path] = machine.install.glob("__pycache__/*")
    path.write_bytes(path.read_bytes()[:100])
    assert machine.run() == "unchecked compiled"
    (machine.install / "module.py").write_text(SOURCE + "\n")
    assert machine.run() == "unchecked compiled"
    assert len(list(machine.install.glob("__pycache__/*"))) == 1 and not path.exists()
