"""How much memory this job may use, which on a cluster or in a container is less than the machine has."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def memory_limit() -> int:
    """Bytes: the least of the machine's memory and the limits of the control groups, SLURM and `ulimit`."""
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    rlimits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in (machine, *rlimits, *_cgroup_limits(), _slurm_limit()) if limit > 0)


def _cgroup_limits() -> Iterator[int]:
    """Of this process's groups and of all above them: SLURM limits the job, and runs it in a group further down."""
    if not _OWN_GROUPS.exists():
        return
    for line in _OWN_GROUPS.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers:  # version 2
            files = ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            files = ["memory.limit_in_bytes"]
        else:
            continue
        group = PurePosixPath(name.lstrip("/"))
        for folder in (group, *group.parents):
            for file in files:
                # A container sees its own group as the root, and a group with no limit says "max".
                with suppress(OSError, ValueError):
                    yield int((_GROUPS / controllers / folder / file).read_text())


def _slurm_limit() -> int:
    """0 if there is none. Some sites enforce it by watching the job, with no control group."""

    def number(name: str) -> int:
        text = os.environ.get(name, "")
        return int(text) if text.isdecimal() else 0

    mebibytes = number("SLURM_MEM_PER_NODE") or number("SLURM_MEM_PER_CPU") * number("SLURM_CPUS_ON_NODE")
    return mebibytes * 2**20
