"""The product that overflows or saturates, in a format of up to 8 bits.

A column of a tall left factor has few distinct sizes. So each of its terms is rounded and tested
for overflow once, and is then added to all the rows that share it.

Unless they saturate, the sums are scaled so that 2^s times the first power of two beyond the
format overflows float32. A multiplication by a *trigger*, a little over 2^s, then overflows exactly
where the format does, and no sum needs a test.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from bowsim.fast.jit import inlined, kernel, reads, share, strided, writes
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    fused,
    half_cut,
    load,
    load_row,
    repeated,
    store,
    store_row,
)
from bowsim.fast.kernels.rounding import Array
from bowsim.fast.kernels.tiles import (
    STEPS,
    Steps,
    Tiling,
    aligned_lanes,
    fetch_lanes,
    guarded_term,
    saturated,
    saturated_term,
    shortened,
)
from bowsim.numbers.formats import FloatFormat, Overflow

_LEAST_ROWS, _MOST_ROWS = 128, 256  # Fewer share too little; more leave the nearest cache.
_SIZES, _ROWS_AHEAD = 128, 4
_ONE, _TWO = np.float32(1), np.float32(2)
_BYTES, _SINGLES = (types.Array(element, 2, "C") for element in (types.uint8, types.float32))
_COUNTS, _VALUES = (types.Array(element, 1, "C") for element in (types.uint8, types.float32))


def serves(format: FloatFormat, tiling: Tiling, rows: int) -> bool:
    """Whether ``shared_product`` is right, and pays, for a left factor with so many rows."""
    fits = tiling.roomy and tiling.carrier is np.float32
    return fits and format.width <= 8 and rows >= _LEAST_ROWS


def shared_product(
    left: Array, right: Array, out: Array, format: FloatFormat, steps: Steps
) -> None:
    """out = left ⊗ right, for finite values. A column that ``left`` has to spare is added last."""
    depth, sizes = left.shape[1], np.empty(_SIZES, np.float32)
    terms = aligned_lanes(2 * _SIZES, np.float32)
    trigger = 2.0 ** (format.emax + 1) / float(format.overflow_threshold)
    if format.overflow is Overflow.NAN:  # No sum is this near the threshold but the tie itself.
        trigger *= 1 - 2.0**-16 if format.largest.is_even else 1 + 2.0**-16
    else:
        trigger = math.ceil(trigger * 2**13) / 2**13
    for rows in share(len(left), -(-len(left) // _MOST_ROWS)):
        part = left[rows].T
        codes, counts = np.empty(part.shape, np.uint8), np.empty(depth, np.uint8)
        used = np.zeros((depth, _SIZES), np.uint8)
        _number(part, part.view(np.int64), format.p, format.emin, codes, used, counts, sizes)
        sums = aligned_lanes(part.shape[1], np.float32)
        arrays = codes, used, counts, sizes, right, out[rows], terms, sums
        _KERNELS[format.overflow](*arrays, steps, trigger * steps.shift)


@kernel(
    strided(2), strided(2, types.int64), types.int64, types.int64, _BYTES, _BYTES, _COUNTS, _VALUES
)
def _number(
    X: Array, bits: Any, p: int, emin: int, codes: Any, used: Any, counts: Any, sizes: Any
) -> None:
    """A code is twice a size's place in the format, plus its sign. ``used`` lists the places."""
    steps = 2.0 ** (p - emin)
    for k in range(len(X)):
        for i in range(X.shape[1]):
            size = abs(X[k, i])
            normal = (bits[k, i] >> 52 - p & (2048 << p) - 1) - (1022 + emin << p)
            place = (normal if normal >> p > 0 else int(size * steps)) & _SIZES - 1
            codes[k, i], used[k, place], sizes[place] = 2 * place + (X[k, i] < 0), 1, size
        n = 0
        for place in range(_SIZES):
            seen, used[k, n] = used[k, place], place
            n += seen
        counts[k] = n


@inlined
def _sum_or_infinity(x: Lanes, trigger: Any) -> Lanes:
    """Add, and take away, a finite number whose last place is the format's spacing at the sum.

    That number is exact, since both its factors are short. It reaches the next binade only where
    the sum rounds up to that anyway.
    """
    half = half_cut(x)
    return fused(half, -_TWO * trigger, fused(half, _TWO * trigger, x))


def _kernel_for(overflow: Overflow) -> Callable[..., None]:
    saturates, has_infinity = overflow is Overflow.SATURATE, overflow is Overflow.INFINITY

    @kernel(
        *(_BYTES, _BYTES, _COUNTS, _VALUES, reads(2), writes(2), _SINGLES, _SINGLES),
        *(STEPS, types.float32),
    )
    def multiply(
        codes: Any,
        used: Any,
        counts: Any,
        sizes: Any,
        right: Array,
        out: Array,
        terms: Any,
        sums: Any,
        steps: Steps,
        trigger: Any,
    ) -> None:
        zero, scale = repeated(np.float32(0)), _ONE if saturates else steps.scale / _TWO
        for j in range(0, out.shape[1], WIDTH):
            for i in range(len(sums)):
                store_row(sums, i, zero)
            for k in range(len(codes)):
                fetch_lanes(right, k + _ROWS_AHEAD, j)
                store_row(terms, 0, load(right, (k, j)) if k < len(right) else repeated(1.0))
                b, own = load_row(terms, 0), codes[k]
                for place in used[k, : counts[k]]:
                    if saturates:
                        term = saturated_term(sizes[place], b, steps)
                    else:
                        term = guarded_term(sizes[place], b, scale, steps)
                    store_row(terms, 2 * place, term)
                    store_row(terms, 2 * place + 1, -term)
                for i in range(len(sums)):
                    total, term = load_row(sums, i), load_row(terms, own[i])
                    if saturates:
                        total = saturated(total + term, steps)
                    elif has_infinity:
                        total = _sum_or_infinity(total + term, trigger)
                    else:
                        beyond = (total + term) * trigger
                        total = fused(beyond, zero, shortened(total + term, steps))
                    store_row(sums, i, total)
            for i in range(len(sums)):
                store(out, (i, j), (load_row(sums, i) + zero) * (_ONE / scale))

    return multiply


_KERNELS = {overflow: _kernel_for(overflow) for overflow in Overflow}
