"""The dense product at full speed: five to seven instructions for each rounded multiply and add.

The *carrier* is float32 or float64, with s more fraction bits than the format, s ≥ p + 3.

- A product x = a·b is rounded as (x + c) − c, where c = max(2^s·|x|, 1.5·2^(emin + s)): the last
  place of c is the format's spacing at x. c ends in two zero bits, so ties go to even.
- A sum x is rounded as 2^s·x − (2^s − 1)·x, in which only the second product rounds. A subnormal
  sum is exact already. Products are rounded this shorter way too, where none can be subnormal.
- At first overflow is not tested for. All values are scaled by a power of two, such that those
  steps overflow the carrier before anything overflows the format, so an entry that ends finite is
  right. Once one does not, *guarded* steps take over, which cost about twice as much.

A format that is its own carrier takes the processor's multiplication and addition.
"""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import inlined, kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import (
    AVX512,
    WIDTH,
    Lanes,
    clamped,
    count,
    fused,
    greatest_lane,
    larger,
    least_lane,
    load,
    load_whole,
    prefetch,
    repeated,
    size_at_least,
    size_below,
    smaller,
    store,
    where,
)
from bowsim.fast.kernels.rounding import Array
from bowsim.numbers.formats import FloatFormat

# The rows of a tile. With 16 registers, steps that round run best on six rows or on four.
_NATIVE_ROWS, _ROUNDED_ROWS = 6, 6 if AVX512 else 12
_FEW_ROWS = 6 if AVX512 else 4
_TERMS_AHEAD, _ROWS_AHEAD = 128, 16  # A large model's weights come from main memory.
_ONE = np.float32(1)


class Steps(NamedTuple):
    """A format's constants, in its carrier."""

    scale: Any
    shift: Any  # 2^s
    floor: Any  # 1.5·2^(emin + s)
    largest: Any
    threshold: Any  # the least size that overflows
    infinity: Any  # ∞, or what the format has in its place


class Tiling(NamedTuple):
    """How a format is carried. It is ``roomy`` if the guarded steps never overflow the carrier."""

    carrier: type[np.floating[Any]]
    steps: Steps
    roomy: bool

    @property
    def native(self) -> bool:
        """Whether the format is its own carrier."""
        return bool(self.steps.shift == 1)


class Packed(NamedTuple):
    """A stack of left factors in tiles of a few rows, and the range of their sizes."""

    tiles: NDArray[Any]
    least: float
    greatest: float


class OnOverflow(Enum):
    """What a tiled product does about an entry that is not finite."""

    LEAVE = auto()  # It may be wrong, and the finite ones are right.
    GUARD = auto()  # The same, but guarded steps are taken where they can put it right.
    STOP = auto()  # Nothing of the result can be used.


def tiling(format: FloatFormat) -> Tiling | None:
    """The narrowest carrier for a format that rounds to nearest even, if there is one."""
    p, emin, emax, infinity = format.p, format.emin, format.emax, float(format.infinity)
    for carrier in (np.float32, np.float64):
        limits = np.finfo(carrier)
        s = limits.nmant - p
        if (s, emin, emax, infinity) == (0, limits.minexp, limits.maxexp - 1, math.inf):
            return Tiling(carrier, Steps(*np.ones(6, carrier)), False)
        if s >= p + 3 and limits.minexp <= emin and 0 < emax < limits.maxexp:
            scale, largest = 2.0 ** max(0, limits.maxexp - s - emax), float(format.largest)
            threshold = carrier(float(format.overflow_threshold))
            if format.largest.is_even:
                threshold = np.nextafter(threshold, carrier(math.inf))
            steps = scale, 2.0**s, 1.5 * 2.0 ** (emin + s), largest, threshold, infinity
            return Tiling(carrier, Steps(*map(carrier, steps)), 2 * emax + s + 3 < limits.maxexp)
    return None


def pack(left: Array, tiling: Tiling) -> Packed:
    """Left factors as ``tiled_product`` takes them."""
    (stack, rows, depth), height = left.shape, _NATIVE_ROWS if tiling.native else _ROUNDED_ROWS
    tiles = np.empty((stack, -(-rows // height), depth, height), tiling.carrier)
    return Packed(tiles, *_PACKERS[tiling.carrier](left, tiles, tiles.ravel()))


def aligned_lanes(rows: int, carrier: type[np.floating[Any]]) -> NDArray[Any]:
    """Room for so many rows of lanes, which starts on a cache line."""
    room = np.empty((rows + 1) * WIDTH, carrier)
    skip = -room.__array_interface__["data"][0] % 64 // room.itemsize
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


def tiled_product(
    left: Packed, right: Array, out: Array, tiles: Tiling, fuse: float, on_overflow: OnOverflow
) -> bool:
    """out[s] = left[s] ⊗ right[s]. True if that holds everywhere.

    A format that is its own carrier takes fused steps while every product is 0 or between
    ``fuse`` and its reciprocal in size. A column that ``left`` has to spare is added last.
    """
    native, panel = tiles.native, aligned_lanes(left.tiles.shape[2], tiles.carrier)
    guard, stop = on_overflow is OnOverflow.GUARD, on_overflow is OnOverflow.STOP
    product = _PRODUCTS[tiles.carrier, native]
    finite = product(*left, right, out, panel, tiles.steps, fuse, tiles.roomy and guard, stop)
    return finite or (native and guard)


@inlined
def rounded_sum(total: Lanes, term: Lanes, steps: Steps) -> Lanes:
    """total ⊕ term, with no overflow."""
    x = total + term
    return fused(x, steps.shift, x * (_ONE - steps.shift))


@inlined
def _times(a: Any, b: Lanes, scale: Any, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, with no overflow, times ``scale``."""
    shifted = a * (b * (scale * steps.shift))
    c = size_at_least(shifted, steps.floor * scale)
    return fused(shifted, _ONE / steps.shift, c) - c


@inlined
def saturated_term(a: Any, b: Lanes, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, in a format that saturates."""
    return clamped(_times(a, b, _ONE, steps), steps.largest)


@inlined
def guarded_term(a: Any, b: Lanes, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, in a format that does not saturate."""
    term = _times(a, b, _ONE, steps)
    return where(abs(term) > steps.largest, term * steps.infinity, term)


@inlined
def guarded_sum(total: Lanes, term: Lanes, steps: Steps) -> Lanes:
    """total ⊕ term, in a format that does not saturate."""
    x = total + term
    factor = where(size_below(x, steps.threshold), repeated(_ONE - steps.shift), steps.infinity)
    return fused(x, steps.shift, x * factor)


@inlined
def _native(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + a * b


@inlined
def _fused(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return fused(a, b, total)


@inlined
def _normal(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    up, down = b * (steps.scale * steps.shift), b * (steps.scale * (_ONE - steps.shift))
    return rounded_sum(total, fused(a, up, a * down), steps)


@inlined
def _subnormal(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return rounded_sum(total, _times(a, b, steps.scale, steps), steps)


@inlined
def _saturating(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return clamped(rounded_sum(total, saturated_term(a, b, steps), steps), steps.largest)


@inlined
def _sums_overflow(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return guarded_sum(total, _times(a, b, _ONE, steps), steps)


@inlined
def _terms_overflow(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return guarded_sum(total, guarded_term(a, b, steps), steps)


@inlined
def _fetch_lanes(array: Array, i: int, j: int) -> None:
    """The processor does not foresee a walk down the columns."""
    for line in range(0, WIDTH + 1, 8):
        prefetch(array, (i, j + line))


def _sweep_by(step: Callable[..., Lanes], rows: int, height: int) -> Callable[..., bool]:
    """A tile has ``height`` rows, and the registers hold the sums of ``rows``: 3, 4 or 6."""

    @inlined
    def sweep(
        tiles: Any, panel: Any, out: Array, j: int, steps: Steps, unscale: Any, stop: bool
    ) -> bool:
        """The columns from j on. False if one is not finite, and then at once if told to stop."""
        zero, last, finite = repeated(steps.scale - steps.scale), len(out) - 1, True
        for i in range(0, len(out), rows):
            u = v = w = x = y = z = zero
            tile, top = tiles[i // height], i % height
            for r in range(rows):
                if out.shape[1] > WIDTH:
                    _fetch_lanes(out, i + r, j)
            for k in range(len(panel)):
                prefetch(tile, (k + _TERMS_AHEAD, 0))
                b = load_whole(panel, (k, 0))
                u, v = step(u, tile[k, top], b, steps), step(v, tile[k, top + 1], b, steps)
                w = step(w, tile[k, top + 2], b, steps)
                if rows > 3:
                    x = step(x, tile[k, top + 3], b, steps)
                if rows > 4:
                    y, z = step(y, tile[k, top + 4], b, steps), step(z, tile[k, top + 5], b, steps)
            totals = u, v, w, x, y, z
            for r in range(rows):
                store(out, (min(i + r, last), j), (totals[r] + zero) * unscale)
            check = ((u - u) + (v - v)) + ((w - w) + (x - x)) + ((y - y) + (z - z))
            if count(check != check):
                finite = False
                if stop:
                    break
        return finite

    return sweep


sweep_single, _sweep_single_fused, _sweep_double, _sweep_double_fused = (
    _sweep_by(step, rows, _NATIVE_ROWS)
    for rows in (6, 6 if AVX512 else 3)
    for step in (_native, _fused)
)
_sweep_normal = _sweep_by(_normal, 6, _ROUNDED_ROWS)
_sweep_subnormal, _sweep_saturating, _sweep_sums, _sweep_terms = (
    _sweep_by(step, _FEW_ROWS, _ROUNDED_ROWS)
    for step in (_subnormal, _saturating, _sums_overflow, _terms_overflow)
)


@inlined
def sweep_unguarded(
    tiles: Any, panel: Any, out: Array, j: int, steps: Steps, least: float, stop: bool
) -> bool:
    """A sweep by steps that round, where each product is 0 or at least ``least`` in size."""
    unscale = _ONE / steps.scale
    if least * steps.shift >= steps.floor:
        return _sweep_normal(tiles, panel, out, j, steps, unscale, stop)
    return _sweep_subnormal(tiles, panel, out, j, steps, unscale, stop)


@inlined
def widened(least: Lanes, greatest: Lanes, x: Lanes) -> tuple[Lanes, Lanes]:
    """The least size that is not zero and the greatest, with x among them. NaN counts as ∞."""
    size = smaller(abs(x), math.inf)
    return where(size > 0.0, smaller(size, least), least), larger(size, greatest)


def _packer_for(element: Any) -> Callable[..., tuple[float, float]]:
    @kernel(strided(3), types.Array(element, 4, "C"), types.Array(element, 1, "C"))
    def packer(left: Array, tiles: Any, flat: Any) -> tuple[float, float]:
        height, last = tiles.shape[3], left.shape[1] - 1
        for s in range(len(left)):
            for t in range(tiles.shape[1]):
                for top in range(0, height, _NATIVE_ROWS):
                    for k in range(left.shape[2]):
                        for r in range(_NATIVE_ROWS):
                            tiles[s, t, k, top + r] = left[s, min(t * height + top + r, last), k]
        least, greatest = repeated(flat.dtype.type(math.inf)), repeated(flat.dtype.type(0))
        for i in range(0, len(flat), WIDTH):
            least, greatest = widened(least, greatest, load(flat, (i,)))
        return least_lane(least), greatest_lane(greatest)

    return packer


def _product_for(element: Any, native: bool) -> Callable[..., bool]:
    single = element == types.float32

    @kernel(
        *(reads(4, element).copy(layout="C"), types.float64, types.float64),
        *(reads(3), writes(3), types.Array(element, 2, "C")),
        types.NamedUniTuple(element, len(Steps._fields), Steps),
        *(types.float64, types.boolean, types.boolean),
    )
    def product(
        left: Any,
        least_left: float,
        greatest_left: float,
        right: Array,
        out: Array,
        panel: Any,
        steps: Steps,
        fuse: float,
        may_guard: bool,
        stop: bool,
    ) -> bool:
        right_everywhere, guarded, one = True, False, steps.scale / steps.scale
        store(panel, (len(panel) - 1, 0), repeated(one))
        for s in range(len(out)):
            for j in range(0, out.shape[2], WIDTH):
                low, high = repeated(panel.dtype.type(math.inf)), repeated(panel.dtype.type(0))
                for k in range(len(panel)):
                    _fetch_lanes(right[s], k + _ROWS_AHEAD, j)
                    if k < right.shape[1]:
                        store(panel, (k, 0), load(right, (s, k, j)))
                    low, high = widened(low, high, load_whole(panel, (k, 0)))
                least, greatest = least_left * least_lane(low), greatest_left * greatest_lane(high)
                job = left[s], panel, out[s], j, steps
                if native:
                    if least >= fuse and not greatest * fuse > 1:
                        sweep_fused = _sweep_single_fused if single else _sweep_double_fused
                        right_everywhere &= sweep_fused(*job, one, False)
                    else:
                        sweep = sweep_single if single else _sweep_double
                        right_everywhere &= sweep(*job, one, False)
                    continue
                can_guard = may_guard and greatest < math.inf
                hasty = can_guard or stop
                if not (guarded and can_guard):
                    finite = sweep_unguarded(*job, least, hasty)
                    if stop and not finite:
                        return False
                    right_everywhere &= finite or can_guard
                    if finite or not can_guard:
                        continue
                guarded = True
                if steps.infinity == steps.largest:
                    _sweep_saturating(*job, one, False)
                elif greatest <= steps.largest:
                    _sweep_sums(*job, one, False)
                else:
                    _sweep_terms(*job, one, False)
        return right_everywhere

    return product


_ELEMENTS = {np.float32: types.float32, np.float64: types.float64}
_PACKERS = {carrier: _packer_for(element) for carrier, element in _ELEMENTS.items()}
_PRODUCTS = {
    (carrier, native): _product_for(element, native)
    for carrier, element in _ELEMENTS.items()
    for native in (False, True)
}
