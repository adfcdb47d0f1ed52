import resource

import pytest

from qsdb import memory

MIB = 2**20


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """Make up this process's control groups, with no other limit."""
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(resource, "getrlimit", lambda _: (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    for name in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"own": "0::/job/step", "job/memory.max": 300 * MIB, "job/step/memory.max": "max"},
        {"own": "0::/", "memory.max": 400 * MIB, "memory.high": 300 * MIB},
        {"own": "5:cpu:/other\n4:memory:/docker/abc\n0::/", "memory/memory.limit_in_bytes": 300 * MIB},
        {
            "own": "4:memory:/job",
            "memory/memory.limit_in_bytes": 2**63 - 4096,
            "memory/job/memory.limit_in_bytes": 300 * MIB,
        },
    ],
    ids=["version 2, set above", "version 2, throttled", "version 1, in a container", "version 1"],
)
def test_control_groups(groups, files):
    assert memory.memory_limit() > 300 * MIB
    groups(files)
    assert memory.memory_limit() == 300 * MIB


def test_the_least_of_slurm_and_ulimit(groups, monkeypatch):
    machine = memory.memory_limit()
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "0")  # the whole node
    assert memory.memory_limit() == machine
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    assert memory.memory_limit() == 400 * MIB
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "300")
    assert memory.memory_limit() == 300 * MIB
    monkeypatch.setattr(resource, "getrlimit", lambda _: (200 * MIB, resource.RLIM_INFINITY))
    assert memory.memory_limit() == 200 * MIB
