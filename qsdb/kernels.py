"""`@kernel`: numba's `njit`, compiled on first use and kept on disk.

numba is imported only when a kernel is called. A kernel that Python calls is compiled whole, with all that it calls,
so a job compiles no more than the kernels that it reaches from Python.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any

# Left unset, the first two would be those of whichever kernel called it first.
_DEFAULTS = {"fastmath": False, "error_model": "python", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Use as `@kernel`, or with options of `njit`, as `@kernel(fastmath=True)`."""
    if function is None:
        return lambda function: Kernel(function, options)
    return Kernel(function, options)


class Kernel:
    """numba reads `py_func`, `targetoptions` and `_numba_type_` when it compiles a call from another kernel."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.targetoptions = _DEFAULTS | options

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.dispatcher(*arguments, **named)

    @cached_property
    def dispatcher(self) -> Any:
        from qsdb.numba_internals import cached_dispatcher

        return cached_dispatcher(self.py_func, self.targetoptions)

    @cached_property
    def _callee(self) -> Any:
        import numba

        options: Any = self.targetoptions | {"no_cpython_wrapper": True}
        return numba.njit(**options)(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        import numba

        return numba.typeof(self._callee)
