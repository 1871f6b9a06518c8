"""Attention in one pass over lanes of float32, for the usual case: nothing is out of range.

The scores of ``WIDTH`` queries become their weights where they lie, and are then the panel of the
second product. A short format looks its exponentials up, by the bits of each score's *gap* below
the greatest. If anything may overflow, the kernel says so, and the caller starts again.
"""

import math
from collections.abc import Callable, Sequence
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
    load,
    load_row,
    repeated,
    smaller,
    store_row,
    where,
)
from bowsim.fast.kernels.rounding import RULE, Array, Rule, nearest
from bowsim.fast.kernels.tiles import (
    STEPS,
    Left,
    Packed,
    Steps,
    Tiling,
    aligned_lanes,
    shortened,
    sweep_native,
    sweep_unguarded,
    tile_height,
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
    keys: Packed,
    Q: Array,
    values: Packed,
    out: Array,
    lengths: Sequence[int],
    scale: float,
    plan: AttentionPlan,
) -> bool:
    """out[s] = values[s] ⊗ σ(keys[s] ⊗ Q[s] ⊗ scale). False if it is out of range or undecided.

    Documents of these ``lengths`` stand side by side. A single one may have any number of queries.
    """
    m, n = Q.shape[1], max(lengths) + plan.tiling.height
    room = aligned_lanes(m + n + 2 * max(m, n), np.float32)
    queries, scores, flat = room[:m], room[m : m + n], room[m:].ravel()
    return _KERNELS[plan.tiling.native](
        *(*keys, Q, *values, out, np.array(lengths, np.int64), scale, queries, scores),
        *(room[m + n :], flat, flat.view(np.uint32), np.empty((1, WIDTH))),
        *(plan.tiling.steps, *plan[1:]),
    )


@inlined
def _scaled(scores: Any, scale: float, native: bool, rule: Rule) -> Lanes:
    """In place, x ⊗ scale. Returns the maxima, which are ∞ where a gap may overflow."""
    top, bottom = repeated(-_INFINITY), repeated(_INFINITY)
    for i in range(len(scores)):
        x = load_row(scores, i)
        if scale != 1:
            x = x * scale if native else nearest(x * scale, rule)
            store_row(scores, i, x)
        top, bottom = larger(x, top), smaller(x, bottom)
    return where(larger(top, -bottom) > rule.largest / 2, _INFINITY, top)


@inlined
def _looked_up(scores: Any, flat: Any, bits: Any, top: Lanes, steps: Steps, table: Any) -> Lanes:
    """In place, exp(x ⊖ top). Returns the sums. ``flat`` and ``bits`` are views of the scores."""
    total, shift = repeated(_ZERO), np.uint64(0)
    while (_LAST - _FIRST) >> shift >= len(table):
        shift += np.uint64(1)
    first = np.uint64(_FIRST) >> shift
    for i in range(len(scores)):
        gap = smaller(larger(top - load_row(scores, i), _LEAST_GAP), _GREATEST_GAP)
        store_row(scores, i, shortened(gap, steps))
    for i in range(len(scores)):
        for lane in range(WIDTH):
            place = np.uint64(i * WIDTH + lane)
            flat[place] = table[(np.uint64(bits[place]) >> shift) - first]
        if i >= _LAG:  # By now those stores have landed, and can be read as one.
            total = shortened(total + load_row(scores, i - _LAG), steps)
    for i in range(max(0, len(scores) - _LAG), len(scores)):
        total = shortened(total + load_row(scores, i), steps)
    return total


@inlined
def _computed(scores: Any, wide: Array, top: Lanes, rule: Rule) -> Lanes:
    """In place, exp(x − top) in float32. Returns the sums, which are ∞ where one is undecided."""
    total = repeated(_ZERO)
    for i in range(len(scores)):
        store_row(wide, 0, load_row(scores, i) - top)
        store_row(scores, i, exp(load_row(wide, 0), rule))
        term = load_row(scores, i)
        total = total + where(term < 0.0, _INFINITY, term)
    return total


@inlined
def _sweep_native(
    left: Left, panel: Any, room: Any, out: Any, j: int, steps: Steps, stop: bool
) -> bool:
    return sweep_native(left, panel, out, j, steps, _ONE, stop)


def _kernel_for(native: bool) -> Callable[..., bool]:
    single, sweep = types.float32, _sweep_native if native else sweep_unguarded
    left = reads(3, single).copy(layout="C"), types.float64, types.float64
    panel, height = types.Array(single, 2, "C"), tile_height(native)

    @kernel(
        *(*left, reads(3), *left, writes(3), reads(1, types.int64), types.float64),
        *(panel, panel, panel),
        *(types.Array(single, 1, "C"), types.Array(types.uint32, 1, "C"), writes(2)),
        *(STEPS, RULE, RULE),
        types.Array(single, 1, "C"),
    )
    def one_pass(
        keys: Any,
        least_key: float,
        greatest_key: float,
        Q: Array,
        values: Any,
        least_value: float,
        greatest_value: float,
        out: Array,
        lengths: Any,
        scale: float,
        queries: Any,
        rows: Any,
        room: Any,
        flat: Any,
        bits: Any,
        wide: Array,
        steps: Steps,
        rule: Rule,
        tokens: Rule,
        table: Any,
    ) -> bool:
        for s in range(len(out)):
            stop = 0
            for n in lengths:
                start, stop = stop, stop + n
                # A document's first tile of keys may begin with some of the last one's.
                own_keys = Left(keys[s, start // height :], 0, least_key, greatest_key)
                own_values = Left(values[s], start, least_value, greatest_value)
                extra = start % height
                product, scores, at = rows[: extra + n], rows[extra : extra + n], extra * WIDTH
                end = stop if len(lengths) > 1 else Q.shape[2]
                for j in range(start, end, WIDTH):
                    for k in range(len(queries)):
                        store_row(queries, k, load(Q[:, :, :end], (s, k, j)))
                    if not sweep(own_keys, queries, room, product, 0, steps, True):
                        return False
                    top = _scaled(scores, scale, native, rule)
                    if count(top == _INFINITY):
                        return False
                    if native:
                        total = _computed(scores, wide, top, rule)
                    else:
                        total = _looked_up(scores, flat[at:], bits[at:], top, steps, table)
                    if count(total > rule.largest):
                        return False
                    for i in range(n):
                        store_row(scores, i, nearest(load_row(scores, i) / total, tokens))
                    if not sweep(own_values, scores, room, out[s, :, :end], j, steps, True):
                        return False
        return True

    return one_pass


_KERNELS = {native: _kernel_for(native) for native in (False, True)}
