"""Tall products whose terms are often subnormal, as in float16: six instructions a term, not eight.

``tiles`` rounds x = a·b as (x + c) − c, where c = max(2^s·|x|, a floor). Rounding as a subnormal
is right up to 2^(emin + 1), a binade further than it must be. So the binade of a is enough to
choose by: c = a·max(2^s·|b|, the floor over that binade). A column of the left factor has few
binades, and a table holds this maximum for each of them, a block of columns at a time.

The floor is (1 + 2^(1 − s))·2^(emin + s), so that c is even and x + c stays in its binade.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import inlined, kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    fused,
    larger,
    load,
    load_row,
    never_inline,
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
    entry,
    fetch_lanes,
    may_sink,
    sunk,
)
from bowsim.numbers.formats import FloatFormat

_LEAST_ROWS = 96  # Fewer do not pay for the table.
_HEIGHT, _PERIOD = 4, 9
_BLOCK = _PERIOD * (64 // WIDTH)  # The table of so many columns stays in the nearest cache.
_FIELDS = 256  # A binade is known by float32's exponent field.
_ROWS_AHEAD = 16
_ZERO, _ONE = np.float32(0), np.float32(1)
_PANEL = types.Array(types.float32, 2, "C")
_FLOATS, _SHORTS, _INDICES = (
    types.Array(element, 1, "C") for element in (types.float32, types.uint16, types.int64)
)


class Binned(NamedTuple):
    """A left factor, by blocks of columns and then in tiles. Zeros fill its first period."""

    values: NDArray[np.float32]
    places: NDArray[np.uint16]  # Each value's row in its block's table.
    starts: NDArray[np.int64]  # Where each block begins in the next two.
    columns: NDArray[np.int64]  # For each row of a table, the column that it serves
    floors: NDArray[np.float32]  # and the floor over its binade.
    scales: NDArray[np.float32]  # Of each column's terms, to match the sums that sink.
    padding: int
    least: float
    greatest: float


def serves(format: FloatFormat, tiling: Tiling, rows: int) -> bool:
    """Whether subnormal terms are likely, and float32 has room for the floors and the sums."""
    if rows < _LEAST_ROWS or tiling.carrier is not np.float32:
        return False
    return int(tiling.steps.period) == _PERIOD and format.p <= format.emax <= 16


def bin_factor(left: Array, format: FloatFormat, steps: Steps) -> Binned:
    """A left factor as ``binned_product`` takes it."""
    rows, depth = left.shape[0] + -left.shape[0] % _HEIGHT, left.shape[1] + -left.shape[1] % _PERIOD
    values, places = np.empty(rows * depth, np.float32), np.empty(rows * depth, np.uint16)
    most = depth * min(rows, _FIELDS)
    starts, columns = np.zeros(1 - -depth // _BLOCK, np.int64), np.empty(most, np.int64)
    fields, known = np.empty(most, np.int64), np.empty((_BLOCK, _FIELDS), np.int64)
    padding = depth - left.shape[1]
    sizes = _bin(left, padding, values, places, starts, columns, fields, known)
    columns, fields, shift = columns[: starts[-1]].copy(), fields[: starts[-1]], float(steps.shift)
    scales = float(steps.lifted) / shift ** (np.arange(depth) % _PERIOD)
    floors = np.ldexp(scales[columns] * (shift + 2), format.emin + 127 - fields) * (fields > 0)
    singles = floors.astype(np.float32), scales.astype(np.float32)
    return Binned(values, places, starts, columns, *singles, padding, *sizes)


def binned_product(left: Binned, right: Array, out: Array, steps: Steps) -> int:
    """out = left ⊗ right, for as long as sums may sink. Returns how many columns are done."""
    depth = len(left.scales)
    heights = np.diff(left.starts).max(), depth, len(left.values) // depth
    table, panel, sums = (aligned_lanes(n, np.float32) for n in heights)
    return _multiply(*left, right, out, table, panel, sums, steps)


@kernel(
    *(strided(2), types.int64, _FLOATS, _SHORTS, _INDICES, _INDICES, _INDICES),
    types.Array(types.int64, 2, "C"),
)
def _bin(
    left: Array,
    padding: int,
    values: Any,
    places: Any,
    starts: Any,
    columns: Any,
    fields: Any,
    known: Any,
) -> tuple[float, float]:
    """Returns the least size that is not zero and the greatest. NaN counts as ∞."""
    depth, last, at, used = padding + left.shape[1], len(left) - 1, 0, 0
    least, greatest = math.inf, 0.0
    for block in range(len(starts) - 1):
        first = block * _BLOCK
        for k in range(_BLOCK):
            for field in range(_FIELDS):
                known[k, field] = -1
        for i in range(0, len(left), _HEIGHT):
            for k in range(first, min(first + _BLOCK, depth)):
                for r in range(_HEIGHT):
                    a = left[min(i + r, last), k - padding] if k >= padding else 0.0
                    size = abs(a) if a == a else math.inf
                    least, greatest = min(least, size if size else math.inf), max(greatest, size)
                    field = int(np.float32(size).view(np.uint32)) >> 23
                    if known[k - first, field] < 0:
                        known[k - first, field] = used - starts[block]
                        columns[used], fields[used] = k, field
                        used += 1
                    values[at], places[at] = a, known[k - first, field]
                    at += 1
        starts[block + 1] = used
    return least, greatest


@inlined
def _step(total: Lanes, left: Any, at: int, b: Lanes, table: Any, steps: Steps) -> Lanes:
    a = entry(left[0], at)
    c = a * load_row(table, entry(left[1], at))
    return sunk(total, steps) + (fused(a, b, c) - c)


@inlined
def _add_block(left: Any, at: int, part: Any, table: Any, sums: Any, steps: Steps) -> None:
    """``left`` is the values and their places, and the block begins ``at`` one of them."""
    never_inline()
    lift = steps.lift
    for i in range(0, len(sums), _HEIGHT):
        u, v = load_row(sums, i), load_row(sums, i + 1)
        w, x = load_row(sums, i + 2), load_row(sums, i + 3)
        for start in range(0, len(part), _PERIOD):
            for k in range(_PERIOD):
                b = load_row(part, start + k)
                u = _step(u, left, at, b, table, steps)
                v = _step(v, left, at + 1, b, table, steps)
                w = _step(w, left, at + 2, b, table, steps)
                x = _step(x, left, at + 3, b, table, steps)
                at += _HEIGHT
            u, v, w, x = u * lift, v * lift, w * lift, x * lift
        store_row(sums, i, u)
        store_row(sums, i + 1, v)
        store_row(sums, i + 2, w)
        store_row(sums, i + 3, x)


@kernel(
    *(_FLOATS, _SHORTS, _INDICES, _INDICES, _FLOATS, _FLOATS),
    *(types.int64, types.float64, types.float64, reads(2), writes(2), *[_PANEL] * 3, STEPS),
)
def _multiply(
    values: Any,
    places: Any,
    starts: Any,
    columns: Any,
    floors: Any,
    scales: Any,
    padding: int,
    least: float,
    greatest: float,
    right: Array,
    out: Array,
    table: Any,
    panel: Any,
    sums: Any,
    steps: Steps,
) -> int:
    zero = repeated(_ZERO)
    for k in range(padding):
        store_row(panel, k, zero)
    for j in range(0, out.shape[1], WIDTH):
        for k in range(len(panel) - padding):
            fetch_lanes(right, k + _ROWS_AHEAD, j)
            store_row(panel, padding + k, load(right, (k, j)) if k < len(right) else repeated(1.0))
        if not may_sink(least, greatest, panel, steps)[0]:
            return j
        for k in range(len(panel)):
            store_row(panel, k, load_row(panel, k) * scales[k])
        for i in range(len(sums)):
            store_row(sums, i, zero)
        for block in range(len(starts) - 1):
            first, start = block * _BLOCK, starts[block]
            for row in range(start, starts[block + 1]):
                size = abs(load_row(panel, entry(columns, row))) * steps.shift
                store_row(table, row - start, larger(size, entry(floors, row)))
            part = panel[first : first + _BLOCK]
            _add_block((values, places), first * len(sums), part, table, sums, steps)
        for i in range(len(out)):
            fetch_lanes(out, i + _ROWS_AHEAD, j)
            store(out, (i, j), (sunk(load_row(sums, i), steps) + zero) * (_ONE / steps.lifted))
    return len(out[0])
