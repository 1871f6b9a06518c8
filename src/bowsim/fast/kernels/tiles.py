"""The dense product at full speed: five to eight instructions for each rounded multiply and add.

The *carrier* is float32 or float64, with s more fraction bits than the format, s ≥ p + 3.

- A product x = a·b is rounded as (x + c) − c, where c = max(2^s·|x|, 1.5·2^(emin + s)): the last
  place of c is the format's spacing at x. c ends in two zero bits, so ties go to even.
- A sum x is rounded as 2^s·x − (2^s − 1)·x, in which only the second product rounds. A subnormal
  sum is exact already. Products are rounded this shorter way too, where none can be subnormal.
- Where the operands' sizes leave room, the sums *sink*: x − (1 − 2^−s)·x is 2^−s times the rounded
  x, and gives an adder work that the busier multipliers would do. The next term is scaled to
  match, and after every few terms the sums are lifted again.
- Otherwise overflow is at first not tested for. All values are scaled by a power of two, such that
  the steps overflow the carrier before anything overflows the format, so an entry that ends finite
  is right. Once one does not, *guarded* steps take over, which cost about twice as much.

A format that is its own carrier takes the processor's multiplication and addition.
"""

import math
from collections.abc import Callable
from ctypes import addressof, c_char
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
    load_row,
    never_inline,
    prefetch,
    repeated,
    size_at_least,
    size_below,
    smaller,
    store,
    store_row,
    where,
)
from bowsim.fast.kernels.rounding import Array
from bowsim.numbers.formats import FloatFormat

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
    period: Any  # Sums sink this many times between two lifts.
    lift: Any  # 2^(period·s)
    lifted: Any  # the scale of sums that have yet to sink
    low: Any  # Sums may sink if no product but 0 is smaller than this,
    high: Any  # and no sum can be greater than this.


STEPS = types.NamedUniTuple(types.float32, len(Steps._fields), Steps)


class Tiling(NamedTuple):
    """How a format is carried. It is ``roomy`` if the guarded steps never overflow the carrier."""

    carrier: type[np.floating[Any]]
    steps: Steps
    roomy: bool
    native: bool = False  # The format is its own carrier.

    @property
    def height(self) -> int:
        """The rows of a tile."""
        return tile_height(self.native)


class Packed(NamedTuple):
    """A stack of left factors, and the range of their sizes. A tile has a few rows, by columns."""

    tiles: NDArray[Any]
    least: float
    greatest: float


class Left(NamedTuple):
    """One factor of a packed stack, from its ``first`` column on."""

    tiles: Any
    first: int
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
            return Tiling(carrier, Steps(*np.ones(len(Steps._fields), carrier)), False, True)
        if s >= p + 3 and limits.minexp <= emin and 0 < emax < limits.maxexp:
            scale, largest = 2.0 ** max(0, limits.maxexp - s - emax), float(format.largest)
            threshold = carrier(float(format.overflow_threshold))
            if format.largest.is_even:
                threshold = np.nextafter(threshold, carrier(math.inf))
            steps = scale, 2.0**s, 1.5 * 2.0 ** (emin + s), largest, threshold, infinity
            period = (limits.maxexp - 1) // s
            lift, high = 2.0 ** (period * s), 2.0 ** min(emax, limits.maxexp // 4)
            lifted = 2.0 ** (limits.maxexp - s - 2) / high
            sinking = period, lift, lifted, 2.0 ** (limits.minexp + 2 * p) * lift / lifted, high
            roomy = 2 * emax + s + 3 < limits.maxexp
            return Tiling(carrier, Steps(*map(carrier, steps + sinking)), roomy)
    return None


def tile_height(native: bool) -> int:
    """The rows of a tile, whose sums stay in registers."""
    return 6 if native or AVX512 else 4


def pack(left: Array, tiling: Tiling) -> Packed:
    """Left factors as ``tiled_product`` takes them."""
    (stack, rows, depth), height = left.shape, tiling.height
    tiles = np.empty((stack, -(-rows // height), depth, height), tiling.carrier)
    sizes = _PACKERS[tiling.carrier](left, tiles, tiles.ravel())
    return Packed(tiles.reshape(stack, -1, depth * height), *sizes)


def aligned_lanes(rows: int, carrier: type[np.floating[Any]]) -> NDArray[Any]:
    """Room for so many rows of lanes, which starts on a cache line."""
    room = np.empty((rows + 1) * WIDTH, carrier)
    skip = -addressof(c_char.from_buffer(room.data)) % 64 // room.itemsize
    return room[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


def tiled_product(
    left: Packed, right: Array, out: Array, tiles: Tiling, fuse: float, on_overflow: OnOverflow
) -> bool:
    """out[s] = left[s] ⊗ right[s]. True if that holds everywhere.

    A format that is its own carrier takes fused steps while every product is 0 or between
    ``fuse`` and its reciprocal in size. A column that ``left`` has to spare is added last.
    """
    native, depth = tiles.native, left.tiles.shape[2] // tiles.height
    room = aligned_lanes(depth if native else 3 * depth, tiles.carrier)
    guard, stop = on_overflow is OnOverflow.GUARD, on_overflow is OnOverflow.STOP
    product = _PRODUCTS[tiles.carrier, native]
    options = tiles.steps, fuse, tiles.roomy and guard, stop
    finite = product(*left, right, out, room[:depth], room[depth:], *options)
    return finite or (native and guard)


@inlined
def shortened(x: Lanes, steps: Steps) -> Lanes:
    """A sum, rounded with no overflow."""
    return fused(x, steps.shift, x * (_ONE - steps.shift))


@inlined
def sunk(x: Lanes, steps: Steps) -> Lanes:
    """2^−s times ``shortened(x)``."""
    return x - x * (_ONE - _ONE / steps.shift)


@inlined
def saturated(x: Lanes, steps: Steps) -> Lanes:
    """A sum, rounded in a format that saturates."""
    return clamped(shortened(x, steps), steps.largest)


@inlined
def _guarded(x: Lanes, steps: Steps) -> Lanes:
    """A sum, rounded in a format that does not saturate."""
    factor = where(size_below(x, steps.threshold), repeated(_ONE - steps.shift), steps.infinity)
    return fused(x, steps.shift, x * factor)


@inlined
def _unchanged(x: Lanes, steps: Steps) -> Lanes:
    return x


@inlined
def _unshifted(shifted: Lanes, floor: Any, steps: Steps) -> Lanes:
    c = size_at_least(shifted, floor)
    return fused(shifted, _ONE / steps.shift, c) - c


@inlined
def _times(a: Any, b: Lanes, scale: Any, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, with no overflow, times ``scale``."""
    return _unshifted(a * (b * (scale * steps.shift)), steps.floor * scale, steps)


@inlined
def saturated_term(a: Any, b: Lanes, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, in a format that saturates."""
    return clamped(_times(a, b, _ONE, steps), steps.largest)


@inlined
def guarded_term(a: Any, b: Lanes, scale: Any, steps: Steps) -> Lanes:
    """a ⊗ b of finite values, in a format that does not saturate, times ``scale``."""
    term = _times(a, b, _ONE, steps)
    return term * where(abs(term) > steps.largest, steps.infinity, repeated(scale))


@inlined
def _native(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + a * b


@inlined
def _fused(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return fused(a, b, total)


@inlined
def _sinking_normal(total: Lanes, a: Any, b: Any, steps: Steps) -> Lanes:
    up, down, _ = b
    return total + fused(a, up, a * down)


@inlined
def _sinking_subnormal(total: Lanes, a: Any, b: Any, steps: Steps) -> Lanes:
    up, _, floor = b
    return total + _unshifted(a * up, floor, steps)


@inlined
def _subnormal(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + _times(a, b, steps.scale, steps)


@inlined
def _saturating(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + saturated_term(a, b, steps)


@inlined
def _sums_overflow(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + _times(a, b, _ONE, steps)


@inlined
def _terms_overflow(total: Lanes, a: Any, b: Lanes, steps: Steps) -> Lanes:
    return total + guarded_term(a, b, steps.scale / steps.scale, steps)


@inlined
def fetch_lanes(array: Array, i: int, j: int) -> None:
    """Prefetch lanes, as the processor does not foresee a walk down the columns."""
    for line in range(0, WIDTH + 1, 8):
        prefetch(array, (i, j + line))


@inlined
def entry(array: Any, place: int) -> Any:
    """``array[place]``, without Numba's test for a negative place."""
    return array[np.uint64(place)]


@inlined
def _sinking_row(panel: Any, k: int) -> tuple[Lanes, Lanes, Any]:
    return load_row(panel, 2 * k), load_row(panel, 2 * k + 1), entry(panel[0], (2 * k + 1) * WIDTH)


def _sweep_by(step: Callable[..., Lanes], settle: Callable[..., Lanes]) -> Callable[..., bool]:
    """``step`` adds a term and ``settle`` rounds the sum.

    Each sum is rounded just before its next term, when it has long been ready. Instructions that
    wait for their operands would fill the processor's queues.
    """
    sinks, height = settle is sunk, tile_height(settle is _unchanged)
    row = _sinking_row if sinks else load_row

    @inlined
    def sweep(
        left: Left, panel: Any, out: Array, j: int, steps: Steps, unscale: Any, stop: bool
    ) -> bool:
        """The columns from j on. False if one is not finite, and then at once if told to stop."""
        never_inline()
        rows = height if AVX512 or isinstance(steps.scale, np.float32) else height // 2
        zero, finite = repeated(steps.scale - steps.scale), True
        depth = len(panel) // 2 if sinks else len(panel)
        period, lift = int(steps.period) if sinks else depth, steps.lift
        for i in range(0, len(out), rows):
            u = v = w = x = y = z = zero
            tile, top = left.tiles[i // height, left.first * height :], i % height
            for r in range(rows):
                if out.shape[1] > WIDTH:
                    fetch_lanes(out, i + r, j)
            start, end = 0, (depth - 1) % period + 1
            while start < depth:
                for k in range(start, end):
                    prefetch(tile, ((k + _TERMS_AHEAD) * height,))
                    at, b = k * height + top, row(panel, k)
                    u = step(settle(u, steps), entry(tile, at), b, steps)
                    v = step(settle(v, steps), entry(tile, at + 1), b, steps)
                    if rows > 2:
                        w = step(settle(w, steps), entry(tile, at + 2), b, steps)
                    if rows > 3:
                        x = step(settle(x, steps), entry(tile, at + 3), b, steps)
                    if rows > 4:
                        y = step(settle(y, steps), entry(tile, at + 4), b, steps)
                        z = step(settle(z, steps), entry(tile, at + 5), b, steps)
                if sinks:
                    u, v, w, x, y, z = u * lift, v * lift, w * lift, x * lift, y * lift, z * lift
                start, end = end, end + period
            u, v, w = settle(u, steps), settle(v, steps), settle(w, steps)
            x, y, z = settle(x, steps), settle(y, steps), settle(z, steps)
            totals = u, v, w, x, y, z
            for r in range(rows):
                if i + r < len(out):
                    store(out, (i + r, j), (totals[r] + zero) * unscale)
            if sinks:
                continue
            check = ((u - u) + (v - v)) + ((w - w) + (x - x)) + ((y - y) + (z - z))
            if count(check != check):
                finite = False
                if stop:
                    break
        return finite

    return sweep


sweep_native, _sweep_fused = _sweep_by(_native, _unchanged), _sweep_by(_fused, _unchanged)
_sweep_sinking_normal = _sweep_by(_sinking_normal, sunk)
_sweep_sinking_subnormal = _sweep_by(_sinking_subnormal, sunk)
_sweep_subnormal = _sweep_by(_subnormal, shortened)
_sweep_saturating = _sweep_by(_saturating, saturated)
_sweep_sums = _sweep_by(_sums_overflow, _guarded)
_sweep_terms = _sweep_by(_terms_overflow, _guarded)


@inlined
def may_sink(
    least_left: float, greatest_left: float, panel: Any, steps: Steps
) -> tuple[bool, float]:
    """Whether the sizes leave room for sums to sink, and the panel's least that is not zero."""
    depth = len(panel)
    low, sizes = repeated(panel.dtype.type(math.inf)), repeated(panel.dtype.type(0))
    for k in range(depth):
        size = abs(load_row(panel, k))
        low, sizes = where(size > 0.0, smaller(size, low), low), sizes + size
    least, total = least_lane(low), greatest_lane(smaller(sizes, math.inf))
    # Rounding at most doubles a term, and so does its addition. The sizes' sum has an error too.
    bound = max(4 * greatest_left * (1 + depth * 2.0**-23), 0.5) * total
    return bound <= steps.high and min(least_left, 1.0) * least >= steps.low, least


@inlined
def sweep_unguarded(
    left: Left, panel: Any, room: Any, out: Array, j: int, steps: Steps, stop: bool
) -> bool:
    """A sweep by steps that round. ``room`` has at least twice the rows of the panel."""
    depth, room = len(panel), room[: 2 * len(panel)]
    sinks, least = may_sink(left.least, left.greatest, panel, steps)
    if not sinks:
        return _sweep_subnormal(left, panel, out, j, steps, _ONE / steps.scale, stop)
    normal, scale = left.least * least * steps.shift >= steps.floor, steps.lifted
    for k in range(depth - 1, -1, -1):
        scale = steps.lifted / steps.lift if scale == steps.lifted else scale
        scale *= steps.shift
        b = load_row(panel, k) * scale
        store_row(room, 2 * k, b * steps.shift)
        second = b * (_ONE - steps.shift) if normal else repeated(steps.floor * scale)
        store_row(room, 2 * k + 1, second)
    if normal:
        return _sweep_sinking_normal(left, room, out, j, steps, _ONE / steps.lifted, stop)
    return _sweep_sinking_subnormal(left, room, out, j, steps, _ONE / steps.lifted, stop)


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
                for r in range(0, height, 2):
                    upper, lower = min(t * height + r, last), min(t * height + r + 1, last)
                    for k in range(left.shape[2]):
                        tiles[s, t, k, r] = left[s, upper, k]
                        tiles[s, t, k, r + 1] = left[s, lower, k]
        least, greatest = repeated(flat.dtype.type(math.inf)), repeated(flat.dtype.type(0))
        for i in range(0, len(flat), WIDTH):
            least, greatest = widened(least, greatest, load(flat, (i,)))
        return least_lane(least), greatest_lane(greatest)

    return packer


def _product_for(element: Any, native: bool) -> Callable[..., bool]:
    @kernel(
        *(reads(3, element).copy(layout="C"), types.float64, types.float64),
        *(reads(3), writes(3), *[types.Array(element, 2, "C")] * 2),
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
        room: Any,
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
                    fetch_lanes(right[s], k + _ROWS_AHEAD, j)
                    if k < right.shape[1]:
                        store(panel, (k, 0), load(right, (s, k, j)))
                    low, high = widened(low, high, load_row(panel, k))
                least, greatest = least_left * least_lane(low), greatest_left * greatest_lane(high)
                own = Left(left[s], 0, least_left, greatest_left)
                job = own, panel, out[s], j, steps
                if native:
                    if least >= fuse and not greatest * fuse > 1:
                        right_everywhere &= _sweep_fused(*job, one, False)
                    else:
                        right_everywhere &= sweep_native(*job, one, False)
                    continue
                can_guard = may_guard and greatest < math.inf
                hasty = can_guard or stop
                if not (guarded and can_guard):
                    finite = sweep_unguarded(own, panel, room, out[s], j, steps, hasty)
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
