"""A format's rounded operations on lanes.

An operation is done in float64 and rounded again. That is exact for + − × ÷ up to p = 25, since
53 ≥ 2(p + 1) + 1 (Figueroa, "When is double rounding innocuous?"), and for float64 itself.
Lanes of float32 serve likewise up to p = 10 and q = 7.

Each step takes a ``tally``: an array in which to count overflows and underflows, or an empty one.
"""

import math
from typing import TypeAlias

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import inlined, kernel, reads, strided, writes
from bowsim.fast.kernels.lanes import (
    WIDTH,
    Lanes,
    binade,
    copysign,
    count,
    fused,
    larger,
    load,
    repeated,
    smaller,
    store,
    where,
)

Array: TypeAlias = NDArray[np.float64]
Tally: TypeAlias = NDArray[np.int64]
Rule: TypeAlias = tuple[float, float, float, float, float]
"""2^emin, 2^emax, the shift 1.5·2^(the lanes' p − p) or 0 if equal, Ω, and what lies past Ω."""

RULE = types.UniTuple(types.float64, 5)
TALLY = writes(1, types.int64)
OVERFLOWS, UNDERFLOWS = 0, 1


@inlined
def nearest(x: Lanes, rule: Rule) -> Lanes:
    """Round to nearest, ties to even, with subnormals and one zero, but with no overflow.

    Adding a number whose last place is the format's spacing at x makes the hardware round there.
    """
    scale = smaller(larger(binade(x), rule[0]), rule[1])
    return fused(scale, -rule[2], fused(scale, rule[2], x))


@inlined
def settled(x: Lanes, a: Lanes, b: Lanes, rule: Rule, tally: Tally) -> Lanes:
    """Round x, the product or quotient of a and b."""
    y = nearest(x, rule)
    past = abs(y) > rule[3]
    if len(tally):
        finite = (abs(a) < math.inf) & (abs(b) < math.inf)
        tally[OVERFLOWS] += count(finite & past)
        tally[UNDERFLOWS] += count(finite & (a != 0.0) & (b != 0.0) & (y == 0.0))
    return where(past, copysign(rule[4], y), y)


@inlined
def plus(a: Lanes, b: Lanes, rule: Rule, tally: Tally) -> Lanes:
    """a ⊕ b. A sum that is not zero is at least ω, so it cannot underflow."""
    x = a + b
    scale = smaller(binade(x), rule[1])  # A subnormal sum is exact already.
    y = fused(scale, -rule[2], fused(scale, rule[2], x))
    past = abs(y) > rule[3]
    if len(tally):
        tally[OVERFLOWS] += count((abs(a) < math.inf) & (abs(b) < math.inf) & past)
    return where(past, copysign(rule[4], y), y)


@kernel(writes(2), strided(1), types.boolean, reads(2), RULE, TALLY)
def finish(
    values: Array, bias: Array, relu: bool, residual: Array, rule: Rule, tally: Tally
) -> None:
    """In place: round, add a bias to each row, apply ReLU, add a residual. Skip empty ones."""
    for i in range(values.shape[0]):
        for j in range(0, values.shape[1], WIDTH):
            x = load(values, (i, j))
            x = settled(x, x, x, rule, tally)
            if len(bias):
                x = plus(x, repeated(bias[i]), rule, tally)
            if relu:
                x = larger(0.0, x)
            if len(residual):
                x = plus(load(residual, (i, j)), x, rule, tally)
            store(values, (i, j), x)
