"""Products of float32 matrices that fit in the processor's cache, such as a batch and a layer.

BLAS is built for large matrices, and on some of these shapes it runs at half its speed or less.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sklnoise._kernels.compiling import kernel

LANES = 16
_HEIGHT = 6
"""A tile of `_HEIGHT` x `LANES` sums, and its operands, just fill the vector registers of AVX2."""


@kernel
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """Set the C-ordered `out`, which has at least `LANES` columns, to `left @ right`."""
    depth, width = right.shape
    panel = np.empty((depth, LANES), np.float32)
    for start in range(0, width, LANES):
        first = np.uint64(min(start, width - LANES))  # the last panel may overlap the one before
        for k in range(depth):
            for lane in range(LANES):
                panel[k, lane] = right[k, first + np.uint64(lane)]
        for top in range(0, len(out), _HEIGHT):
            _fill_tile(left, panel, out, top, first)  # type: ignore[call-arg]


@intrinsic
def _fill_tile(_: Any, left: Any, panel: Any, out: Any, top: Any, first: Any) -> Any:
    """Write `left[top : top + _HEIGHT] @ panel` to those rows of `out`, from column `first`.

    It is written with explicit vectors, because no plain loop keeps its sums in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, index = ir.VectorType(ir.FloatType(), LANES), context.get_value_type(types.intp)
        kinds, (top, first) = signature.args[:3], arguments[3:]
        arrays = [
            (kind, context.make_array(kind)(context, builder, value))
            for kind, value in zip(kinds, arguments, strict=False)
        ]
        left, panel, out = arrays

        def cell(array: Any, *position: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, array[0], array[1], position)

        def lanes(array: Any, *position: Any) -> Any:
            return builder.bitcast(cell(array, *position), vector.as_pointer())

        height, depth = cgutils.unpack_tuple(builder, left[1].shape)
        rows = [builder.add(top, index(step)) for step in range(_HEIGHT)]
        # Past the last row, the top one is worked out again.
        rows = [builder.select(builder.icmp_signed("<", row, height), row, top) for row in rows]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        lane_zero = ir.VectorType(ir.IntType(32), LANES)(None)
        with cgutils.for_range(builder, depth) as loop:
            factors = builder.load(lanes(panel, loop.index, index(0)), align=4)
            for row, total in zip(rows, sums, strict=True):
                value = builder.load(cell(left, row, loop.index))
                value = builder.insert_element(vector(None), value, index(0))
                term = builder.fmul(builder.shuffle_vector(value, value, lane_zero), factors)
                builder.store(builder.fadd(builder.load(total), term), total)
        for row, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), lanes(out, row, first), align=4)

    return types.void(left, panel, out, top, first), generate
