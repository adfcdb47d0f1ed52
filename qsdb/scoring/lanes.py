"""The QS-score's two terms, for one contact against eight at once.

LLVM vectorises the plain loop only with checks and leftovers that take longer than the work, so this gives it vectors.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT

LANES = 8
ABSENT = 2**16 - 1  # the distance of a lane with no contact, whose weight is 0

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)
_FUSED = ("contract",)


def _add_lanes(_: Any, gains: Any, commons: Any, weights: Any, distances: Any, weight: Any, distance: Any) -> Any:
    """The first four are the addresses of LANES values each, of which `distances` are uint16 and the rest doubles.

    gains += max(weight, weights) · max(0, 1 − |distance − distances| / cutoff);  commons += min(weight, weights)
    """

    def generate(_: Any, code: ir.IRBuilder, __: Any, arguments: Any) -> None:
        def at(address: Any, vector: ir.VectorType = _VECTOR) -> Any:
            return code.inttoptr(address, vector.as_pointer())

        def repeated(value: Any) -> Any:
            first = code.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
            return code.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def pick(order: str, a: Any, b: Any) -> Any:
            return code.select(code.fcmp_ordered(order, a, b), a, b)

        def add(address: Any, values: Any) -> None:
            code.store(code.fadd(code.load(at(address), align=8), values, flags=_FUSED), at(address), align=8)

        gains, commons, weights, distances, weight, distance = arguments
        own, theirs = repeated(weight), code.load(at(weights), align=8)
        stored = code.load(at(distances, ir.VectorType(ir.IntType(16), LANES)), align=2)
        difference = code.fsub(repeated(distance), code.uitofp(stored, _VECTOR))
        magnitude = code.and_(code.bitcast(difference, _BITS), _BITS(2**63 - 1))
        span = code.fmul(code.bitcast(magnitude, _VECTOR), _VECTOR(DISTANCE_UNIT / CONTACT_CUTOFF), flags=_FUSED)
        likeness = pick(">", code.fsub(_VECTOR(1.0), span, flags=_FUSED), _VECTOR(0.0))
        add(gains, code.fmul(pick(">", own, theirs), likeness, flags=_FUSED))
        add(commons, pick("<", own, theirs))

    return types.void(*[types.uint64] * 4, types.float64, types.float64), generate


add_lanes: Any = intrinsic(_add_lanes)
