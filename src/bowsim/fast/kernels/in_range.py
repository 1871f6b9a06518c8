"""Whole layers in one pass, for the usual case: rounding to nearest, and nothing out of range.

No step tests for overflow. Each kernel keeps the greatest size that it has met, and if that is
beyond the format, it says so and the caller starts again, one operation at a time.
"""

from typing import Any

import numpy as np
from numba import types

from bowsim.fast.jit import inlined, kernel, reads, writes
from bowsim.fast.kernels.functions import UNDECIDED_ERF, erf
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    count,
    larger,
    load,
    repeated,
    store,
    where,
)
from bowsim.fast.kernels.rounding import RULE, Array, Rule, nearest, root


@inlined
def _rounded(x: Lanes, peak: Lanes, rule: Rule) -> tuple[Lanes, Lanes]:
    y = nearest(x, rule)
    return y, larger(abs(y), peak)


@kernel(reads(2), reads(2), reads(2), types.float64, writes(2), RULE)
def layer_norm(X: Array, gain: Array, bias: Array, epsilon: float, out: Array, rule: Rule) -> bool:
    """``LayerNorm.apply``, where the gain and the bias are columns. False if it is out of range."""
    for j in range(0, X.shape[1], WIDTH):
        total = squares = repeated(0.0)
        width, peak = _rounded(total + float(len(X)), total, rule)
        for i in range(len(X)):
            total, peak = _rounded(total + load(X, (i, j)), peak, rule)
        mean = nearest(total / width, rule)
        for i in range(len(X)):
            centred, peak = _rounded(load(X, (i, j)) - mean, peak, rule)
            squares = nearest(squares + nearest(centred * centred, rule), rule)
            store(out, (i, j), centred)
        variance, peak = _rounded(nearest(squares / width, rule) + epsilon, peak, rule)
        deviation, peak = root(variance, rule), larger(squares, peak)
        for i in range(len(X)):
            y, peak = _rounded(load(out, (i, j)) / deviation, peak, rule)
            y, peak = _rounded(y * gain[i, 0], peak, rule)
            y, peak = _rounded(y + bias[i, 0], peak, rule)
            store(out, (i, j), y)
        if count(peak > rule.largest):
            return False
    return True


@kernel(reads(2), types.float64, types.float64, writes(2), RULE)
def gelu(X: Array, half: float, scale: float, out: Array, rule: Rule) -> int:
    """``gelu`` of each entry. Returns how many are left undecided, as −0, or −1 if out of range."""
    undecided, peak = 0, repeated(0.0)
    for i in range(len(X)):
        for j in range(0, X.shape[1], WIDTH):
            x = load(X, (i, j))
            e = erf(nearest(x * scale, rule), rule)
            factor, peak = _rounded(e + 1.0, larger(abs(x), peak), rule)
            y, peak = _rounded(nearest(x * half, rule) * factor, peak, rule)
            undecided += count(e == UNDECIDED_ERF)
            store(out, (i, j), where(e == UNDECIDED_ERF, -0.0, y))
    return -1 if count(peak > rule.largest) else undecided


@kernel(reads(2), reads(1, types.float32), types.int64, writes(2))
def look_up(X: Array, table: Any, p: int, out: Array) -> bool:
    """A function that has a place in the table for each float32 with p fraction bits.

    False if the table gives NaN.
    """
    shift, defined = np.uint64(23 - p), True
    for i in range(len(X)):
        row, own = X[i], out[i]
        for j in range(len(row)):
            own[j] = y = table[np.uint64(np.float32(row[j]).view(np.uint32)) >> shift]
            defined &= y == y
    return defined
