"""The dense product at full speed: five to seven instructions for each rounded multiply and add.

The *carrier* is float32 or float64, with s more fraction bits than the format, s ≥ p + 3.

- A product x = a·b is rounded as (x + c) − c, where c = max(2^s·|x|, 1.5·2^(emin + s)): the last
  place of c is the format's spacing at x. c ends in two zero bits, so ties go to even.
- A sum x is rounded as 2^s·x − (2^s − 1)·x, in which only the second product rounds. A subnormal
  sum is exact already. Products are rounded this shorter way too, where none can be subnormal.
- Overflow is not tested for. All values are scaled by a power of two, such that those steps
  overflow the carrier before anything overflows the format. An entry that ends finite is
  therefore right, and the caller redoes the others with ``dense_product``.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types

from bowsim.fast.jit import inlined, kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    count,
    fused,
    larger,
    load,
    repeated,
    smaller,
    store,
    where,
)
from bowsim.fast.kernels.rounding import Array

ROWS = 4


class Tiling(NamedTuple):
    """A carrier, and a format's constants in it. A shift of 1 means that it is the format."""

    carrier: type[np.floating[Any]]
    scale: float
    shift: float
    floor: float


def tiling(p: int, emin: int, emax: int) -> Tiling | None:
    """The narrowest carrier for a format, if there is one."""
    for carrier in (np.float32, np.float64):
        limits = np.finfo(carrier)
        s = limits.nmant - p
        if (s, emin, emax) == (0, limits.minexp, limits.maxexp - 1):
            return Tiling(carrier, 1.0, 1.0, 0.0)
        if s >= p + 3 and limits.minexp <= emin and emax < limits.maxexp:
            scale = max(0, limits.maxexp - s - emax)
            return Tiling(carrier, 2.0**scale, 2.0**s, 1.5 * 2.0 ** (emin + s + scale))
    return None


def tiled_product(left: Array, right: Array, out: Array, tiles: Tiling) -> bool:
    """out[s] = left[s] ⊗ right[s] wherever ``out`` ends finite. True if it does everywhere."""
    _, rows, depth = left.shape
    packed = np.empty((-(-rows // ROWS), depth, ROWS, 2), tiles.carrier)
    room = np.empty((depth + 1) * WIDTH, tiles.carrier)
    skip = -room.ctypes.data % 64 // room.itemsize  # Start on a cache line.
    panel = room[skip : skip + depth * WIDTH].reshape(depth, WIDTH)
    return _KERNELS[tiles.carrier](left, right, out, packed, packed.ravel(), panel, *tiles[1:])


@inlined
def _add(total: Lanes, term: Lanes, shift: Any) -> Lanes:
    x = total + term
    return fused(x, shift, x * (np.float32(1) - shift))


@inlined
def _step(total: Lanes, a: Any, a_shifted: Any, b: Lanes, shift: Any, floor: Any) -> Lanes:
    c = larger(a_shifted * abs(b), floor)
    return _add(total, fused(a, b, c) - c, shift)


@inlined
def _least_size(values: Any, scratch: Any) -> float:
    """The least |x| that is not zero. It overwrites the first row of ``scratch``."""
    least = repeated(values.dtype.type(math.inf))
    for i in range(0, len(values), WIDTH):
        x = abs(load(values, (i,)))
        least = where(x > 0.0, smaller(x, least), least)
    store(scratch, (0, 0), least)
    result = math.inf
    for lane in range(WIDTH):
        result = min(result, scratch[0, lane])
    return result


def _kernel_for(element: Any) -> Callable[..., bool]:
    @kernel(
        *(strided(3), reads(3), writes(3)),
        *(types.Array(element, dimensions, "C") for dimensions in (4, 1, 2)),
        *(element, element, element),
    )
    def product(
        left: Array,
        right: Array,
        out: Array,
        packed: Any,
        flat: Any,
        panel: Any,
        scale: Any,
        shift: Any,
        floor: Any,
    ) -> bool:
        last, depth = left.shape[1] - 1, left.shape[2]
        unscale = np.float32(1) / scale
        zero = repeated(scale - scale)
        check = zero
        for s in range(out.shape[0]):
            for t in range(len(packed)):
                for k in range(depth):
                    for r in range(ROWS):
                        a = left[s, min(t * ROWS + r, last), k] * scale
                        packed[t, k, r, 0], packed[t, k, r, 1] = a, abs(a) * shift
            least = _least_size(flat, panel) * shift
            for j in range(0, out.shape[2], WIDTH):
                subnormal = 0
                for k in range(depth):
                    row = load(right, (s, k, j))
                    subnormal += count((row != 0.0) & (abs(row) * least < floor))
                    store(panel, (k, 0), row)
                for t in range(len(packed)):
                    w = x = y = z = zero
                    tile = packed[t]
                    if shift == 1:
                        for k in range(depth):
                            b = load(panel, (k, 0))
                            w, x = w + tile[k, 0, 0] * b, x + tile[k, 1, 0] * b
                            y, z = y + tile[k, 2, 0] * b, z + tile[k, 3, 0] * b
                    elif not subnormal:
                        for k in range(depth):
                            b = load(panel, (k, 0))
                            up, down = b * shift, b * (np.float32(1) - shift)
                            w = _add(w, fused(tile[k, 0, 0], up, tile[k, 0, 0] * down), shift)
                            x = _add(x, fused(tile[k, 1, 0], up, tile[k, 1, 0] * down), shift)
                            y = _add(y, fused(tile[k, 2, 0], up, tile[k, 2, 0] * down), shift)
                            z = _add(z, fused(tile[k, 3, 0], up, tile[k, 3, 0] * down), shift)
                    else:
                        for k in range(depth):
                            b = load(panel, (k, 0))
                            w = _step(w, tile[k, 0, 0], tile[k, 0, 1], b, shift, floor)
                            x = _step(x, tile[k, 1, 0], tile[k, 1, 1], b, shift, floor)
                            y = _step(y, tile[k, 2, 0], tile[k, 2, 1], b, shift, floor)
                            z = _step(z, tile[k, 3, 0], tile[k, 3, 1], b, shift, floor)
                    i = t * ROWS
                    store(out, (s, i, j), w * unscale)
                    store(out, (s, min(i + 1, last), j), x * unscale)
                    store(out, (s, min(i + 2, last), j), y * unscale)
                    store(out, (s, min(i + 3, last), j), z * unscale)
                    check = check + ((w - w) + (x - x)) + ((y - y) + (z - z))
        return bool(count(abs(check) < math.inf) == WIDTH)

    return product


_KERNELS = {np.float32: _kernel_for(types.float32), np.float64: _kernel_for(types.float64)}
