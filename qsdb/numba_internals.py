"""All that qsdb uses of numba's private code, and why its public code will not do.

- `cache=True` misses changes in other files, races when shared, and imports the whole compiler and SciPy to load.
- numba optimises every function and turns it into machine code, and then again inside each of its callers. Doing so
  once, for the kernel that Python calls, takes little over half the time.
"""

import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompileResult
from numba.core.runtime._nrt_python import c_helpers

from qsdb import compiling, kernel_files

# A loaded kernel needs only these of numba's memory runtime. Starting all of it would compile the rest.
for _name, _address in c_helpers.items():
    llvm.add_symbol(_name if _name.startswith("_") else f"NRT_{_name}", _address)


def cached_dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """`function` as Python calls it."""
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = _Cache(dispatcher)
    return dispatcher


class _Cache:
    """It never misses: what it lacks, it compiles."""

    cache_path = None

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        function, settings = self._dispatcher.py_func, vars(numba.config)
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        variant = repr((signature, context.codegen().magic_tuple(), versions, settings["BOUNDSCHECK"]))
        file = kernel_files.KernelFile(function, variant)
        if not (data := file.read()):
            with file.turn():
                if not (data := file.read()):
                    compiling.begin(function, can_share=file.can_be_written())
                    return self._compile(signature, context, file)
            compiling.expect()  # the process that compiled it has started any helpers
        return CompileResult._rebuild(context, *pickle.loads(data))

    def _compile(self, signature: Any, context: Any, file: kernel_files.KernelFile) -> Any:
        function = self._dispatcher.py_func
        context.refresh()
        with _callees_unfinished(context.codegen(), function.__qualname__):
            result = _with_room(self._dispatcher._compiler.compile, signature, None)
        if result.library.has_dynamic_globals:
            warnings.warn(f"{function.__name__} reads a large global array, so it cannot be cached", stacklevel=1)
            return result
        (name, kind, (machine_code, _)), described, *parts, _ = result._reduce()
        # Nothing will link with it, so two names can stand for its bitcode, which is slow to load. The environments
        # of its callees would import their modules, and go unused.
        symbols = described.llvm_cpython_wrapper_name, described.env_name
        outline = llvm.parse_assembly("\n".join(f'@"{symbol}" = global i8 0' for symbol in symbols))
        file.write(pickle.dumps([(name, kind, (machine_code, outline.as_bitcode())), described, *parts, ()]))
        return result


class _Callee(JITCodeLibrary):
    """Code that is only ever linked into its callers."""

    codegen: Any = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@contextmanager
def _callees_unfinished(codegen: Any, caller: str) -> Iterator[None]:
    """numba holds its global lock meanwhile, so nobody else's code is compiled this way."""
    codegen.create_library = lambda name: (JITCodeLibrary if name == caller else _Callee)(codegen, name)
    try:
        yield
    finally:
        del codegen.create_library


def _with_room(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


# CPython maps and unmaps a piece of its stack whenever calls cross from one piece to the next, which in numba's deep
# recursion costs up to a third of the time. A frame this large gets a piece with a megabyte to spare.
_with_room.__code__ = _with_room.__code__.replace(co_stacksize=2**17)
