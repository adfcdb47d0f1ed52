"""The best ungapped segment between a profile and each of many sequences, 128 diagonals at a time.

This is the idea of HMMER's first filter, in vectors as wide as the processor has.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from qsdb.kernels import kernel
from qsdb.sequence.alphabet import LETTERS, UNKNOWN

LANES = 128
UNITS_PER_BIT = 3
PASS_RATE = 0.1  # of unrelated sequences

_KARLIN_K = 0.13
# Unlike `encode`, this makes the lower-case residues of a D-protein unknown.
_CODES = bytes(LETTERS.index(chr(byte)) if chr(byte) in LETTERS else UNKNOWN for byte in range(256))


class Library(NamedTuple):
    sequences: Sequence[str]
    codes: np.ndarray  # end to end
    starts: np.ndarray  # one more than sequences


def make_library(sequences: Sequence[str]) -> Library:
    codes = np.frombuffer("".join(sequences).encode().translate(_CODES), np.uint8)
    return Library(sequences, codes, np.cumsum([0, *map(len, sequences)]))


def candidates(bits: np.ndarray, library: Library) -> np.ndarray:
    """The indexes of the sequences whose best segment against (L, 20) log-odds is unlikely by chance."""
    needed = np.log2(_KARLIN_K * len(bits) * np.diff(library.starts).clip(1) / PASS_RATE)
    scores = np.rint(bits * UNITS_PER_BIT).clip(-100, 100).astype(np.int8)
    return np.flatnonzero(best_segments(scores, library) >= needed * UNITS_PER_BIT)


def best_segments(scores: np.ndarray, library: Library) -> np.ndarray:
    """For each sequence, the highest sum of (L, 20) int8 scores along a diagonal, up to 255. Unknowns score -1."""
    # The profile is closed into a ring, so that every diagonal runs the whole length of a sequence.
    # Two columns of the lowest score keep a segment from passing the join.
    period = -(-(len(scores) + 2) // LANES) * LANES
    ring = np.full((UNKNOWN + 1, period), -128, np.int8)
    ring[:, : len(scores)] = -1
    ring[:UNKNOWN, : len(scores)] = scores.T
    return _scan(np.ascontiguousarray(np.hstack([ring, ring[:, :LANES]])), library.codes, library.starts)


@kernel(nogil=True)
def _scan(ring: np.ndarray, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    best = np.zeros(len(starts) - 1, np.int64)
    for k in range(len(best)):
        for column in range(0, ring.shape[1] - LANES, LANES):
            best[k] = max(best[k], _band(ring, codes[starts[k] : starts[k + 1]], column) + 128)  # type: ignore[call-arg]
    return best


@intrinsic
def _band(_: Any, ring: Any, codes: Any, column: Any) -> Any:
    """The best sum, less 128, on the diagonals that start at `column`. Sums saturate, so -128 acts as their floor."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, residues = (context.make_array(signature.args[k])(context, builder, arguments[k]) for k in range(2))
        byte, width = ir.IntType(8), builder.extract_value(table.shape, 1)
        vector = ir.VectorType(byte, LANES)

        def call(name: str, result: Any, *values: Any) -> Any:
            kind = ir.FunctionType(result, [vector] * len(values))
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i8"), values)

        sums, best = (cgutils.alloca_once_value(builder, vector([-128] * LANES)) for _ in range(2))
        place = cgutils.alloca_once_value(builder, arguments[2])
        period = builder.sub(width, width.type(LANES))
        with cgutils.for_range(builder, residues.nitems) as loop:
            code = builder.zext(builder.load(builder.gep(residues.data, [loop.index])), width.type)
            cell = builder.gep(table.data, [builder.add(builder.mul(code, width), builder.load(place))])
            scores = builder.load(builder.bitcast(cell, vector.as_pointer()), align=1)
            builder.store(call("sadd.sat", vector, builder.load(sums), scores), sums)
            builder.store(call("smax", vector, builder.load(best), builder.load(sums)), best)
            after = builder.add(builder.load(place), width.type(1))
            builder.store(builder.select(builder.icmp_signed("==", after, period), width.type(0), after), place)
        return call("vector.reduce.smax", byte, builder.load(best))

    return types.int8(ring, codes, column), generate
