"""numba's `njit`, with a cache that starts quickly, notices changes in other files and is safe to share.

Each compiled variant of a kernel is one file, named by a hash of all that shaped its code and put in place by a rename.
There is no index, so processes that fill the cache at once, on whatever CPUs, cannot mix up their entries.
"""

import hashlib
import os
import pickle
import re
import stat
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.environment import Environment
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parent
_SETTINGS: Any = numba.config  # its NUMBA_ variables


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use and keep the result on disk. Use as `@kernel` or `@kernel(fastmath=True)`."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = numba.njit(**options)(function)
    compiled._cache = _KernelCache(function)
    return compiled


class _KernelCache(NullCache):
    """The compiled variants of one kernel. Where no folder can be written, each process compiles its own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        source = Path(function.__code__.co_filename)
        self._beside_source = source.parent / "__pycache__"
        self._kernel = f"{source.stem}.{function.__name__}"
        self._version = f"{self._kernel}-{_digest(source)[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache first imports its whole compiler, and SciPy: half of a short command's time.
        # Compiled code needs only the memory runtime.
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in self._folders():
            with suppress(OSError, EOFError, pickle.UnpicklingError), (folder / name).open("rb") as file:
                if self._trusts(folder, folder.lstat(), os.fstat(file.fileno())):
                    return CompileResult._rebuild(context, *pickle.load(file))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            warnings.warn(f"{self._kernel} reads a large global array, so it cannot be cached", stacklevel=1)
            return
        # The Python environments of what a kernel calls would import those modules, and go unused.
        parts = [() if type(part) is tuple and Environment in map(type, part) else part for part in result._reduce()]
        for folder in self._folders():
            with suppress(OSError):
                folder.mkdir(0o755, parents=True, exist_ok=True)
                if self._trusts(folder, folder.lstat()):
                    _write(folder / self._file_name(signature, result.codegen), dumps(parts))
                    self._remove_outdated()
                    return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        key = repr((signature, codegen.magic_tuple(), versions, _SETTINGS.BOUNDSCHECK))
        return f"{self._version}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.kernel"

    def _folders(self) -> Iterator[Path]:
        """All are read, so a read-only install can hold compiled kernels; the first that can be written is."""
        yield Path(_SETTINGS.CACHE_DIR, "qsdb") if _SETTINGS.CACHE_DIR else self._beside_source
        with suppress(RuntimeError):  # a container's user may have no home
            yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qsdb-kernels")
        with suppress(FileNotFoundError):
            yield Path(tempfile.gettempdir(), f"qsdb-kernels-{os.getuid()}")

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
    for module in re.findall(rb"^from qsdb\.([\w.]+) import", source, re.MULTILINE):
        digest.update(_digest(_PACKAGE / f"{module.decode().replace('.', '/')}.py").encode())
    return digest.hexdigest()
