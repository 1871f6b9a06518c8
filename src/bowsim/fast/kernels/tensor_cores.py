"""``TensorCore.dot`` for every entry of a matrix product.

float64 holds every product of two inputs, and every aligned sum, exactly. Its own ∞ and NaN do
what the definition asks, and none of its subnormals arises.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import ArgumentError
from bowsim.fast.jit import inlined, kernel, share, spread, threads_for
from bowsim.fast.kernels.quantise import EXPONENT_FIELD, Array, binade, doubles_of
from bowsim.network.quantise import Binades
from bowsim.network.tensor_cores import TensorCore

_Unit: TypeAlias = tuple[int, float, float, float, float, float, bool]
"""The block, 2^fraction_bits, 2^least_exponent; the result's 2^emin, 2^p and Ω; ``truncates``."""

_COLUMNS = 128  # The columns of one block of the right factor that stay in the cache.
_UNROLLED = 4
_HUGE = 2.0**600  # Stands for the exponent of ∞ and NaN.


def tensor_core_product(
    core: TensorCore,
    left: NDArray[Any],
    right: NDArray[Any],
    addend: NDArray[Any] | None = None,
    threads: int | None = None,
) -> Array:
    """addend + left · right, or the same for stacks of matrices.

    The addend, which may be a row, holds values of the result's format.
    """
    if left.ndim not in (2, 3) or (*left.shape[:-2], left.shape[-1]) != right.shape[:-1]:
        raise ArgumentError(f"cannot multiply arrays of shapes {left.shape} and {right.shape}")
    if core.block % _UNROLLED:
        raise ArgumentError(f"the kernel needs a block that is a multiple of {_UNROLLED}")
    out = np.zeros((*left.shape[:-1], right.shape[-1]))
    if addend is not None:
        out += doubles_of(addend)
    stack = out if out.ndim == 3 else out[None]
    a, b = _factors(core.left, left, 2), _factors(core.right, right, 1)
    result = core.result
    unit = (
        core.block,
        2.0**core.fraction_bits,
        2.0**core.least_exponent,
        2.0**result.emin,
        2.0**result.p,
        float(result.largest),
        core.truncates,
    )

    def multiply(rows: slice) -> None:
        scratch = np.empty(_COLUMNS), np.empty(_COLUMNS)
        _product(a[0], a[1], b[0], b[1], stack, rows.start, rows.stop, unit, *scratch)

    threads = threads_for(4 * out.size * left.shape[-1], threads)
    spread(multiply, share(stack.shape[1], threads), threads)
    return out


def _factors(format: Binades, values: NDArray[Any], axis: int) -> tuple[Array, Array]:
    """The truncated inputs, and 2 to their exponents (0 for a zero), padded along ``axis``."""
    x = doubles_of(values if values.ndim == 3 else values[None])
    if missing := -x.shape[axis] % _UNROLLED:
        x = np.pad(x, [(0, missing * (k == axis)) for k in range(3)])
    powers = np.minimum(binade(format, x), math.sqrt(_HUGE))
    step = powers * 2.0**-format.p
    cut = np.trunc(x / step) * step
    return cut, powers * (cut != 0)


@inlined
def _larger(x: float, y: float) -> float:
    return x if x > y else y


@inlined
def _binade(x: float, least: float) -> float:
    power: Any = np.int64(np.float64(x).view(np.int64) & EXPONENT_FIELD).view(np.float64)
    return _larger(power if power < _HUGE else _HUGE, least)


@inlined
def _reciprocal(power: float) -> float:
    inverse: Any = np.int64((2046 << 52) - np.float64(power).view(np.int64)).view(np.float64)
    return float(inverse)


@kernel()
def _product(
    a: Array,
    a_powers: Array,
    b: Array,
    b_powers: Array,
    out: Array,
    first: int,
    last: int,
    unit: _Unit,
    scale: Array,
    sums: Array,
) -> None:
    block, length = unit[0], a.shape[2]
    for s in range(out.shape[0]):
        for j in range(0, out.shape[2], _COLUMNS):
            for k in range(0, length, block):
                terms = range(k, min(k + block, length), _UNROLLED)
                for i in range(first, last):
                    c = out[s, i, j : j + _COLUMNS]
                    for t in range(len(c)):
                        scale[t] = _larger(_binade(c[t], unit[3]) if c[t] != 0 else 0.0, unit[2])
                    for m in terms:
                        _align(a_powers[s, i, m:], b_powers[s], m, j, scale, len(c))
                    for t in range(len(c)):
                        scale[t] = unit[1] * _reciprocal(scale[t])
                        sums[t] = np.trunc(c[t] * scale[t])
                    for m in terms:
                        _add(a[s, i, m:], b[s], m, j, scale, sums, len(c))
                    _finish(c, scale, sums, unit)


@inlined
def _align(x: Array, y: Array, m: int, j: int, top: Array, count: int) -> None:
    x0, x1, x2, x3 = x[0], x[1], x[2], x[3]
    y0, y1, y2, y3 = y[m, j:], y[m + 1, j:], y[m + 2, j:], y[m + 3, j:]
    for t in range(count):
        halves = _larger(x0 * y0[t], x1 * y1[t]), _larger(x2 * y2[t], x3 * y3[t])
        top[t] = _larger(_larger(halves[0], halves[1]), top[t])


@inlined
def _add(x: Array, y: Array, m: int, j: int, scale: Array, sums: Array, count: int) -> None:
    x0, x1, x2, x3 = x[0], x[1], x[2], x[3]
    y0, y1, y2, y3 = y[m, j:], y[m + 1, j:], y[m + 2, j:], y[m + 3, j:]
    for t in range(count):
        by = scale[t]
        half = np.trunc(x0 * y0[t] * by) + np.trunc(x1 * y1[t] * by)
        sums[t] += half + (np.trunc(x2 * y2[t] * by) + np.trunc(x3 * y3[t] * by))


@inlined
def _finish(c: Array, scale: Array, sums: Array, unit: _Unit) -> None:
    least, steps, largest, truncates = unit[3], unit[4], unit[5], unit[6]
    for t in range(len(c)):
        exact = sums[t] * _reciprocal(scale[t])
        by = steps * _reciprocal(_binade(exact, least))
        kept = (np.trunc(exact * by) if truncates else np.rint(exact * by)) * _reciprocal(by)
        c[t] = kept * math.inf if abs(kept) > largest else kept + 0.0
