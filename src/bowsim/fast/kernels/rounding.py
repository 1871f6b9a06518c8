"""A format's rounded operations on lanes.

An operation is done in float64 and rounded again. To nearest, that is exact for + − × ÷ up to
p = 25, since 53 ≥ 2(p + 1) + 1 (Figueroa, "When is double rounding innocuous?"), and for float64
itself. Lanes of float32 serve likewise up to p = 10 and q = 7. For a longer mantissa or another
direction, the sign of the float64 operation's own error says on which side the truth lies.

Each step takes a ``tally``, with a column for each lane. Its first row counts overflows and its
second underflows, as far as it has them.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numba import types
from numpy.typing import NDArray

from bowsim.fast.jit import inlined, writes
from bowsim.fast.kernels.lanes import (
    Lanes,
    binade,
    copysign,
    count,
    fused,
    larger,
    load,
    repeated,
    smaller,
    square_root,
    store,
    where,
)

Array: TypeAlias = NDArray[np.float64]


class Rule(NamedTuple):
    """A format, as the numbers that rounding to it needs."""

    least: float  # 2^emin
    greatest: float  # 2^emax
    step: float  # 2^−p
    shift: float  # 1.5·2^(the lanes' p − p), or 0 if the two are equal
    largest: float
    infinity: float  # ∞, or what the format has in its place
    above: float  # what a finite number beyond Ω becomes
    below: float  # and one beyond −Ω
    needs_error: float  # 1 if rounding twice can go wrong
    positive: float  # 1 if a positive number rounds up, −1 if down, and 0 if to nearest
    negative: float  # the same of a negative number
    away: float  # 1 if a tie goes away from zero


RULE = types.NamedUniTuple(types.float64, len(Rule._fields), Rule)
TALLY = writes(2)
OVERFLOWS, UNDERFLOWS = 0, 1


@inlined
def nearest(x: Lanes, rule: Rule) -> Lanes:
    """Round to nearest, ties to even, with subnormals and one zero, but with no overflow.

    Adding a number whose last place is the format's spacing at x makes the hardware round there.
    """
    scale = smaller(larger(binade(x), rule.least), rule.greatest)
    return fused(scale, -rule.shift, fused(scale, rule.shift, x))


@inlined
def with_error(x: Lanes, error: Lanes, rule: Rule) -> Lanes:
    """Round, with no overflow, a number whose nearest float64 is x, on the side of ``error``."""
    inward = (error != 0.0) & (copysign(x, error) != x)
    size = binade(where(inward, x * (1 - 2.0**-53), x))
    spacing = smaller(larger(size, rule.least), rule.greatest) * rule.step
    shift = copysign(spacing * 2.0**52, x)
    y = where(abs(x) < abs(shift), (x + shift) - shift, x)
    rest = x - y
    if rule.positive:
        way = where(x < 0.0, rule.negative, x * 0.0 + rule.positive)
        return where(where(rest == 0.0, error, rest) * way > 0.0, y + spacing * way, y)
    side = where(error == 0.0, x * rule.away, error)
    return where((rest * 2.0 == copysign(spacing, side)) & (side != 0.0), y + rest * 2.0, y)


@inlined
def note(tally: Array, row: int, mask: Lanes) -> None:
    """Count one in each lane where the mask holds."""
    if len(tally) > row and count(mask):
        store(tally, (row, 0), load(tally, (row, 0)) + where(mask, repeated(1.0), 0.0))


@inlined
def _limited(x: Lanes, y: Lanes, finite: Lanes, rule: Rule, tally: Array) -> Lanes:
    """y, which is x rounded, after overflow. ``finite`` is where the operands are."""
    past = abs(y) > rule.largest
    if not count(past):
        return y
    note(tally, OVERFLOWS, finite & past)
    beyond = where(x < 0.0, rule.below, x * 0.0 + rule.above)
    return where(past, where(abs(x) < math.inf, beyond, copysign(rule.infinity, x)), y)


@inlined
def _settled(x: Lanes, error: Lanes, a: Lanes, b: Lanes, rule: Rule, tally: Array) -> Lanes:
    """Round x, the product or quotient of a and b."""
    y = with_error(x, error, rule) if rule.needs_error else nearest(x, rule)
    ordinary = (abs(a) < math.inf) & (abs(b) < math.inf) & (b != 0.0)
    if len(tally) > UNDERFLOWS:
        note(tally, UNDERFLOWS, ordinary & (a != 0.0) & (y == 0.0))
    return _limited(x, y, ordinary, rule, tally)


@inlined
def rounded(x: Lanes, rule: Rule, tally: Array) -> Lanes:
    """⌈x⌋."""
    return _settled(x, x - x, x, x, rule, tally)


@inlined
def times(a: Lanes, b: Lanes, rule: Rule, tally: Array) -> Lanes:
    """a ⊗ b."""
    return _settled(a * b, fused(a, b, -(a * b)), a, b, rule, tally)


@inlined
def over(a: Lanes, b: Lanes, rule: Rule, tally: Array) -> Lanes:
    """a ⊘ b."""
    x = a / b
    return _settled(x, fused(-x, b, a) * copysign(1.0, b), a, b, rule, tally)


@inlined
def two_sum(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """The float64 sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inlined
def plus(a: Lanes, b: Lanes, rule: Rule, tally: Array) -> Lanes:
    """a ⊕ b. A sum that is not zero is at least ω, so it cannot underflow."""
    x, error = two_sum(a, b)
    y = with_error(x, error, rule) if rule.needs_error else nearest(x, rule)
    return _limited(x, y, (abs(a) < math.inf) & (abs(b) < math.inf), rule, tally)


@inlined
def times_plus(a: Lanes, b: Lanes, c: Lanes, rule: Rule, tally: Array) -> Lanes:
    """a·b + c, rounded once. The format is float64, or float64 holds a·b exactly."""
    x, error = two_sum(a * b, c) if rule.shift else (fused(a, b, c), c - c)
    y = with_error(x, error, rule) + 0.0
    finite = (abs(a) < math.inf) & (abs(b) < math.inf) & (abs(c) < math.inf)
    if len(tally) > UNDERFLOWS:
        note(tally, UNDERFLOWS, finite & (y == 0.0) & (x != 0.0))
    return _limited(x, y, finite, rule, tally)


@inlined
def root(a: Lanes, rule: Rule) -> Lanes:
    """√a, rounded. It can neither overflow nor underflow."""
    x = square_root(a)
    return with_error(x, fused(-x, x, a), rule)
