"""Compiled kernels on disk, in a cache that notices changes in other files and is safe to share.

Each compiled variant of a kernel is one file, named by a hash of all that shaped its code and put in place by a rename.
There is no index, so processes that fill the cache at once, on whatever CPUs, cannot mix up their entries.
"""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"\nfrom qsdb\.([\w.]+) import")
_CHECKSUM_BYTES = 32
_PATIENCE = 120  # seconds; a process that has been stopped keeps its lock


class KernelFile:
    """One variant of a kernel. Where no folder can be written, each process compiles its own."""

    def __init__(self, function: Callable[..., Any], variant: str) -> None:
        source = Path(function.__code__.co_filename)
        self._beside_source = source.parent / "__pycache__"
        self._kernel = f"{source.stem}.{function.__name__}"
        self._version = f"{self._kernel}-{_digest(source)[:12]}{_module_digest('numba_internals')[:4]}"
        self._name = f"{self._version}-{hashlib.sha256(variant.encode()).hexdigest()[:32]}.kernel"

    def read(self) -> bytes | None:
        """All folders are read, so a read-only install can hold compiled kernels."""
        for folder in self._folders():
            with suppress(OSError), (folder / self._name).open("rb") as file:
                if self._trusts(folder, folder.lstat(), os.fstat(file.fileno())):
                    checksum, data = file.read(_CHECKSUM_BYTES), file.read()
                    if checksum == hashlib.sha256(data).digest():
                        return data
        return None

    def write(self, data: bytes) -> None:
        for folder in self._writable_folders():
            with suppress(OSError):
                _write(folder / self._name, hashlib.sha256(data).digest() + data)
                self._remove_outdated()
                return

    def can_be_written(self) -> bool:
        return any(self._writable_folders())

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for any process that is compiling it. The lock only saves work, so failing to get it is no fault."""
        from filelock import FileLock

        with ExitStack() as held:
            if folder := next(self._writable_folders(), None):
                lock = folder / f"{self._name}.lock"
                with suppress(OSError, NotImplementedError):
                    held.enter_context(FileLock(lock, timeout=_PATIENCE))
                    held.callback(lock.unlink, missing_ok=True)
            yield

    def _folders(self) -> Iterator[Path]:
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        yield Path(chosen, "qsdb") if chosen else self._beside_source
        with suppress(RuntimeError):  # a container's user may have no home
            yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qsdb-kernels")
        with suppress(FileNotFoundError):
            yield Path(tempfile.gettempdir(), f"qsdb-kernels-{os.getuid()}")

    def _writable_folders(self) -> Iterator[Path]:
        for folder in self._folders():
            try:
                folder.mkdir(0o755, parents=True, exist_ok=True)
            except OSError:
                continue
            if self._trusts(folder, folder.lstat()) and os.access(folder, os.W_OK):
                yield folder

    def _trusts(self, folder: Path, *statuses: os.stat_result) -> bool:
        """Loading a kernel runs it, so nobody else may have written it. Python itself trusts `__pycache__`."""
        return folder == self._beside_source or all(map(_is_private, statuses))

    def _remove_outdated(self) -> None:
        """Only beside the source: the other folders may also serve other releases."""
        for path in self._beside_source.glob(f"{self._kernel}-*.kernel"):
            if not path.name.startswith(self._version):
                with suppress(OSError):
                    path.unlink()


def _is_private(status: os.stat_result) -> bool:
    is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid in (os.getuid(), 0) and not is_shared and not stat.S_ISLNK(status.st_mode)


def _write(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        partial.chmod(0o644)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@cache
def _digest(path: Path) -> str:
    """A hash of a source file and of all that it imports from the package, whose code and constants a kernel holds."""
    source = path.read_bytes() if path.is_file() else b""
    digest = hashlib.sha256(source)
    for module in _IMPORT.findall(source):
        digest.update(_module_digest(module.decode()).encode())
    return digest.hexdigest()


@cache
def _module_digest(module: str) -> str:
    return _digest(_PACKAGE / f"{module.replace('.', '/')}.py")
