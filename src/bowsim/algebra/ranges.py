"""Sums of products that stay within a float format's range, for norms and cosines."""

from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.folds import fold, largest
from bowsim.core.scalars import maximum, numbers_of
from bowsim.core.variables import D, S
from bowsim.core.vectors import Vec


@definition
def is_below_top(x: S) -> bool:
    """x is positive, and has neither overflowed nor saturated."""
    return x / 2 < x and not x + x <= x


@definition
def is_within_range(x: S) -> bool:
    """x is positive, and neither it nor its reciprocal is at the top of a format's range."""
    return is_below_top(x) and is_below_top(1 / x)


@definition
def largest_size(v: Vec[D, S]) -> S:
    """The greatest absolute value of a coordinate."""
    return largest(maximum(v[i], -v[i]) for i in v.dim)


@definition
def scaled_products(v: Vec[D, S], w: Vec[D, S]) -> tuple[S, S, S, S]:
    """k · ⟨x, y⟩, k · ⟨x, x⟩, k · ⟨y, y⟩ and k, for nonzero v and w.

    x and y are v and w over their largest sizes. k starts at 1, and is halved whenever a sum
    would overflow, but never to 0.
    """
    a, b = largest_size(v), largest_size(w)
    zero, one = numbers_of(a)(0), numbers_of(a)(1)

    def step(sums: tuple[S, S, S, S], i: Index[D]) -> tuple[S, S, S, S]:
        xy, xx, yy, k = sums
        x, y = v[i] / a, w[i] / b
        h = one if is_below_top(maximum(xx, yy) + k) or k / 2 == 0 else one / 2
        return xy * h + x * y * (k * h), xx * h + x * x * (k * h), yy * h + y * y * (k * h), k * h

    return fold(step, (zero, zero, zero, one), v.dim)
