"""Sums of byte scores along the diagonals between a profile and a sequence, a vector of diagonals at a time.

The columns are striped (Farrar 2007): of Q vectors, lane k of vector q has column q + kQ. So a diagonal stays in its
lane from one vector to the next, and every load is aligned. LLVM does not find this for itself.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from qsdb.kernels import kernel

LANES = 64
STRIDE = 12  # residues that a sum passes while it is in a register
FLOOR = -128  # sums saturate in a byte, whose lowest value stands for 0

_SLOT = 2 * LANES  # room for a vector that is stored some lanes on
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, LANES)


def best_sums(scores: np.ndarray, codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each sequence, the highest sum of (types, L) int8 scores along a diagonal, up to 255.

    The scan runs up to STRIDE codes past the end of a sequence, and those must not score above 0.
    """
    lead = STRIDE - 1  # columns before the first, since diagonals enter only between strides
    count = -(-(lead + scores.shape[1]) // LANES)
    padded = np.full((len(scores), count * LANES + STRIDE), FLOOR, np.int8)
    padded[:, lead : lead + scores.shape[1]] = scores
    table = _aligned(len(scores), count + STRIDE, LANES)
    table[:] = padded[:, np.arange(count + STRIDE)[:, None] + count * np.arange(LANES)]
    shifts, slots = np.divmod(np.arange(count) + STRIDE, count)
    sums = _aligned(2, count * _SLOT)
    return _scan(table, sums, _aligned(LANES), slots * _SLOT + shifts, codes, starts, lengths)


def _aligned(*shape: int) -> np.ndarray:
    room = np.full(np.prod(shape) + LANES, FLOOR, np.int8)
    return room[-room.ctypes.data % LANES :][: np.prod(shape)].reshape(shape)


@kernel(nogil=True)
def _scan(
    table: np.ndarray,
    sums: np.ndarray,
    peaks: np.ndarray,
    places: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """Each stride reads one row of `sums` and writes the other, each vector at its one of `places`."""
    found = np.empty(len(starts), np.int64)
    for sequence in range(len(starts)):
        for k in range(np.uint64(sums.shape[1])):
            sums[0, k] = FLOOR
        source, target = np.uint64(sums.ctypes.data), np.uint64(sums.ctypes.data) + np.uint64(sums.shape[1])
        for first in range(starts[sequence], starts[sequence] + lengths[sequence], STRIDE):
            residues = codes.ctypes.data + np.uint64(first)
            _advance(table.ctypes.data, residues, source, target, places.ctypes.data, peaks.ctypes.data, len(places))
            source, target = target, source
        best = np.int8(FLOOR)
        for lane in range(LANES):
            best = max(best, peaks[lane])
            peaks[lane] = FLOOR
        found[sequence] = best - FLOOR
    return found


def _stride(_: Any, table: Any, residues: Any, source: Any, target: Any, places: Any, peaks: Any, count: Any) -> Any:
    """Carry `count` vectors of sums past STRIDE residues, and raise the peaks. The other arguments are addresses."""

    def generate(_: Any, code: ir.IRBuilder, __: Any, arguments: Any) -> None:
        def at(address: Any, index: Any, size: int, kind: ir.Type = _VECTOR) -> Any:
            return code.inttoptr(code.add(address, code.mul(index, _WORD(size))), kind.as_pointer())

        def higher(a: Any, b: Any) -> Any:
            return code.select(code.icmp_signed(">", a, b), a, b)

        table, residues, source, target, places, peaks, count = arguments
        saturating = ir.Function(code.module, ir.FunctionType(_VECTOR, [_VECTOR] * 2), f"llvm.sadd.sat.v{LANES}i8")
        width, rows = code.add(count, _WORD(STRIDE)), []
        for step in map(_WORD, range(STRIDE)):
            residue = code.zext(code.load(at(residues, step, 1, _BYTE)), _WORD)
            rows.append(code.add(table, code.mul(code.add(code.mul(residue, width), step), _WORD(LANES))))
        peaks = code.inttoptr(peaks, _VECTOR.as_pointer())
        earlier = code.load(peaks, align=LANES)
        before, loop, after = code.block, code.append_basic_block(), code.append_basic_block()
        code.branch(loop)

        code.position_at_end(loop)
        vector, best = code.phi(_WORD), code.phi(_VECTOR)
        total = peak = code.load(at(source, vector, _SLOT), align=LANES)
        for row in rows:
            total = code.call(saturating, [total, code.load(at(row, vector, LANES), align=LANES)])
            peak = higher(peak, total)
        code.store(total, at(target, code.load(at(places, vector, 8, _WORD)), 1), align=1)
        following, raised = code.add(vector, _WORD(1)), higher(best, peak)
        for phi, first, later in ((vector, _WORD(0), following), (best, earlier, raised)):
            phi.add_incoming(first, before)
            phi.add_incoming(later, loop)
        code.cbranch(code.icmp_signed("<", following, count), loop, after)

        code.position_at_end(after)
        code.store(raised, peaks, align=LANES)

    return types.void(*[types.uint64] * 6, types.int64), generate


_advance: Any = intrinsic(_stride)
