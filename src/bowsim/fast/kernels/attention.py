"""Attention in one pass over lanes of float32, for the usual case: nothing is out of range.

The scores of ``WIDTH`` queries become their weights where they lie, and are then the panel of the
second product. A short format looks its exponentials up, by the bits of each score's *gap* below
the greatest. If anything may overflow, the kernel says so, and the caller starts again.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import inlined, kernel, reads, writes
from bowsim.fast.kernels.functions import exp
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    count,
    larger,
    least_lane,
    load,
    load_whole,
    repeated,
    smaller,
    store_whole,
    where,
)
from bowsim.fast.kernels.rounding import RULE, Array, Rule, nearest
from bowsim.fast.kernels.tiles import (
    Packed,
    Steps,
    Tiling,
    aligned_lanes,
    rounded_sum,
    sweep_single,
    sweep_unguarded,
    widened,
)

# In every short format, exp(−gap) rounds to 1 up to the first and to 0 from the last.
_LEAST_GAP, _GREATEST_GAP = np.float32(2.0**-13), np.float32(128)
_FIRST, _LAST = (int(gap.view(np.uint32)) for gap in (_LEAST_GAP, _GREATEST_GAP))
_ZERO, _ONE, _INFINITY = np.float32(0), np.float32(1), np.float32(math.inf)
_LAG = 8  # Rows between looking one up and adding it.


class AttentionPlan(NamedTuple):
    """The formats of one attention."""

    tiling: Tiling
    rule: Rule  # of the sums: for lanes of float64 if they are in float32, and else for float32
    tokens: Rule  # for lanes of float32
    exponentials: NDArray[
        np.float32
    ]  # exp(−gap) for each of ``gaps``, unless the format is float32


def gaps(p: int) -> Array:
    """The numbers with p fraction bits whose exponentials are looked up, in order."""
    bits = np.arange(_FIRST, _LAST + 1, 1 << 23 - p, dtype=np.uint32)
    return bits.view(np.float32).astype(np.float64)


def attend(
    keys: Packed, Q: Array, values: Packed, out: Array, scale: float, plan: AttentionPlan
) -> bool:
    """out[s] = values[s] ⊗ σ(keys[s] ⊗ Q[s] ⊗ scale). False if it is out of range or undecided."""
    queries, scores = (aligned_lanes(X.tiles.shape[2], np.float32) for X in (keys, values))
    flat, wide = scores.ravel(), np.empty((1, WIDTH))
    return _KERNELS[plan.tiling.native](
        *(keys.tiles, keys.least, Q, values.tiles, values.least, out, scale),
        *(queries, scores, flat, flat.view(np.uint32), wide, plan.tiling.steps, *plan[1:]),
    )


@inlined
def _looked_up(scores: Any, flat: Any, bits: Any, top: Lanes, steps: Steps, table: Any) -> Lanes:
    """In place, exp(x ⊖ top). Returns the sums. ``flat`` and ``bits`` are views of the scores."""
    total, shift = repeated(_ZERO), np.uint64(0)
    while (_LAST - _FIRST) >> shift >= len(table):
        shift += np.uint64(1)
    first = np.uint64(_FIRST) >> shift
    for i in range(len(scores)):
        gap = smaller(larger(top - load_whole(scores, (i, 0)), _LEAST_GAP), _GREATEST_GAP)
        store_whole(scores, (i, 0), rounded_sum(gap, repeated(-_ZERO), steps))
    for i in range(len(scores)):
        for lane in range(WIDTH):
            place = np.uint64(i * WIDTH + lane)
            flat[place] = table[(np.uint64(bits[place]) >> shift) - first]
        if i >= _LAG:  # By now those stores have landed, and can be read as one.
            total = rounded_sum(total, load_whole(scores, (i - _LAG, 0)), steps)
    for i in range(max(0, len(scores) - _LAG), len(scores)):
        total = rounded_sum(total, load_whole(scores, (i, 0)), steps)
    return total


@inlined
def _computed(scores: Any, wide: Array, top: Lanes, rule: Rule) -> Lanes:
    """In place, exp(x − top) in float32. Returns the sums, which are ∞ where one is undecided."""
    total = repeated(_ZERO)
    for i in range(len(scores)):
        store_whole(wide, (0, 0), load_whole(scores, (i, 0)) - top)
        store_whole(scores, (i, 0), exp(load_whole(wide, (0, 0)), rule))
        term = load_whole(scores, (i, 0))
        total = total + where(term < 0.0, _INFINITY, term)
    return total


@inlined
def _sweep_native(
    tiles: Any, panel: Any, out: Any, j: int, steps: Steps, least: float, stop: bool
) -> bool:
    return sweep_single(tiles, panel, out, j, steps, _ONE, stop)


def _kernel_for(native: bool) -> Callable[..., bool]:
    single, sweep = types.float32, _sweep_native if native else sweep_unguarded
    left, panel = (reads(4, single).copy(layout="C"), types.float64), types.Array(single, 2, "C")

    @kernel(
        *(*left, reads(3), *left, writes(3), types.float64, panel, panel),
        *(types.Array(single, 1, "C"), types.Array(types.uint32, 1, "C"), writes(2)),
        *(types.NamedUniTuple(single, len(Steps._fields), Steps), RULE, RULE),
        types.Array(single, 1, "C"),
    )
    def one_pass(
        keys: Any,
        least_key: float,
        Q: Array,
        values: Any,
        least_value: float,
        out: Array,
        scale: float,
        queries: Any,
        scores: Any,
        flat: Any,
        bits: Any,
        wide: Array,
        steps: Steps,
        rule: Rule,
        tokens: Rule,
        table: Any,
    ) -> bool:
        for s in range(len(out)):
            for j in range(0, out.shape[2], WIDTH):
                low, high = repeated(_INFINITY), repeated(_ZERO)
                for k in range(len(queries)):
                    store_whole(queries, (k, 0), load(Q, (s, k, j)))
                    low, high = widened(low, high, load_whole(queries, (k, 0)))
                if not sweep(keys[s], queries, scores, 0, steps, least_key * least_lane(low), True):
                    return False
                top, bottom = repeated(-_INFINITY), repeated(_INFINITY)
                for i in range(len(scores)):
                    x = load_whole(scores, (i, 0))
                    if scale != 1:
                        x = x * scale if native else nearest(x * scale, rule)
                        store_whole(scores, (i, 0), x)
                    top, bottom = larger(x, top), smaller(x, bottom)
                if count(larger(top, -bottom) > rule.largest / 2):
                    return False
                if native:
                    total = _computed(scores, wide, top, rule)
                else:
                    total = _looked_up(scores, flat, bits, top, steps, table)
                if count(total > rule.largest):
                    return False
                low = repeated(_INFINITY)
                for i in range(len(scores)):
                    weight = nearest(load_whole(scores, (i, 0)) / total, tokens)
                    store_whole(scores, (i, 0), weight)
                    low = smaller(where(weight > 0.0, weight, _INFINITY), low)
                if not sweep(
                    values[s], scores, out[s], j, steps, least_value * least_lane(low), True
                ):
                    return False
        return True

    return one_pass


_KERNELS = {native: _kernel_for(native) for native in (False, True)}
