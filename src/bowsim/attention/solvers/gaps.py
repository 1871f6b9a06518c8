"""How near a threshold the cosine of two binary rows can come without meeting it.

Two rows of length l with a ≥ b ones share k of them, where a + b − l ≤ k ≤ b, and their squared
cosine is k² / ab. For each a and b, only the k nearest the threshold matters.
"""

import math
from fractions import Fraction

from bowsim.algebra.vectors import is_binary, is_nonzero
from bowsim.attention.solvers.cases import rows_near_threshold
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.folds import fold
from bowsim.core.variables import L, R
from bowsim.core.vectors import Vec
from bowsim.similarity.problems.relations import cosine_at_least, cosine_at_most


@definition
def whole_root_above(x: Fraction) -> int:
    """The least natural number whose square is more than x ≥ 0."""
    return math.isqrt(math.floor(x)) + 1


@definition
def whole_root_below(x: Fraction) -> int:
    """The greatest natural number whose square is less than x > 0."""
    return math.isqrt(math.ceil(x) - 1)


@definition
def least_positive(values: tuple[Fraction, ...]) -> Fraction:
    """The least positive value, or 1 if that is less."""
    return fold(lambda least, x: x if 0 < x < least else least, Fraction(1), values)


@definition
def steps_above(l: L, square: Fraction) -> tuple[Fraction, ...]:
    """For each a and b, the distance up from ``square`` to the next squared cosine, if any."""
    return tuple(
        Fraction(k * k, a * b) - square
        for a in range(1, l.size + 1)
        for b in range(1, a + 1)
        for k in (max(whole_root_above(square * (a * b)), a + b - l.size),)
        if k <= b
    )


@definition
def steps_below(l: L, square: Fraction) -> tuple[Fraction, ...]:
    """For each a and b, the distance down from ``square`` to the next squared cosine, if any."""
    return tuple(
        square - Fraction(k * k, a * b)
        for a in range(1, l.size + 1)
        for b in range(1, a + 1)
        for k in (min(whole_root_below(square * (a * b)), b),)
        if a + b - l.size <= k
    )


@definition
def gap_above(l: L, t: Fraction) -> Fraction:
    """A positive bound on c − t for each cosine c > t, from c − t = (c² − t²) / (c + t)."""
    if t < 0:
        return -t
    step = least_positive(steps_above(l, t * t))
    root = Fraction(whole_root_above((t * t + step) * l.size * l.size), l.size)
    return step / (root + t)


@definition
def gap_below(l: L, t: Fraction) -> Fraction:
    """A positive bound on t − c for each cosine c < t, from t − c = (t² − c²) / (t + c)."""
    if t <= 0:
        return Fraction(1)
    return least_positive(steps_below(l, t * t)) / (2 * t)


@claim(cases=rows_near_threshold)
def no_cosine_is_just_above(v: Vec[L, R], w: Vec[L, R], t: Fraction) -> bool:
    """The gap above t is positive, and no cosine of binary vectors falls inside it."""
    premise(is_binary(v) and is_binary(w))
    premise(is_nonzero(v) and is_nonzero(w))
    gap = gap_above(v.dim, t)
    return gap > 0 and (cosine_at_most(v, w, t) or cosine_at_least(v, w, t + gap))


@claim(cases=rows_near_threshold)
def no_cosine_is_just_below(v: Vec[L, R], w: Vec[L, R], t: Fraction) -> bool:
    """The gap below t is positive, and no cosine of binary vectors falls inside it."""
    premise(is_binary(v) and is_binary(w))
    premise(is_nonzero(v) and is_nonzero(w))
    gap = gap_below(v.dim, t)
    return gap > 0 and (cosine_at_least(v, w, t) or cosine_at_most(v, w, t - gap))
