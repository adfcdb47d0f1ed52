"""numba's `njit(cache=True)`, with a quicker start."""

from collections.abc import Callable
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


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use and keep the result on disk. Use as `@kernel` or `@kernel(fastmath=True)`."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = njit(**options)(function)
    compiled._cache = _QuickCache(function)
    return compiled
