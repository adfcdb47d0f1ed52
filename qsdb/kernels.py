"""numba's `njit(cache=True)`, with a quicker start and a cache that notices changes in other files."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.environment import Environment
from numba.core.runtime import rtsys


class _LeanResults(CompileResultCacheImpl):
    """Leaves out the Python environments of what a kernel calls: they would import those modules, and go unused."""

    def reduce(self, cres: Any) -> tuple[Any, ...]:
        parts = super().reduce(cres)
        return tuple(() if type(part) is tuple and Environment in map(type, part) else part for part in parts)


class _QuickCache(FunctionCache):
    """numba imports its whole compiler, and SciPy, before it reads a cached kernel: half of a short command's time.

    Compiled code needs only the memory runtime. On a miss, compiling loads the rest as usual.
    """

    _impl_class = _LeanResults

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """A kernel holds the code and constants of those that it imports, but numba watches its own file alone."""
        return super()._index_key(sig, codegen), _digest(self._py_func.__module__)


@cache
def _digest(module: str) -> str:
    """A hash of a module's source and of those of the package that it imports from, however indirectly."""
    path = Path(__file__).parent.joinpath(*module.split(".")[1:]).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    imported = re.findall(rb"^from (qsdb\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256(source + "".join(_digest(name.decode()) for name in imported).encode()).hexdigest()


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use and keep the result on disk. Use as `@kernel` or `@kernel(fastmath=True)`."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = njit(**options)(function)
    compiled._cache = _QuickCache(function)
    return compiled
