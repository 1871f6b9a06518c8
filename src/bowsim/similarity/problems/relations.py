"""What the five problems ask of two rows, and promise of all of them.

Cosines of binary vectors are never negative, so they are compared by their squares, which
fractions hold exactly.
"""

from fractions import Fraction

from bowsim.algebra.matrices import binary_rows
from bowsim.algebra.vectors import inner, is_binary, is_nonzero
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, N, R, S
from bowsim.core.vectors import Vec
from bowsim.similarity.cosine import cosine, cosine_squared
from bowsim.similarity.problems.cases import instances


@definition
def orthogonal(v: Vec[L, S], w: Vec[L, S]) -> bool:
    """⟨v, w⟩ = 0."""
    return inner(v, w) == 0


@definition
def inner_at_least(v: Vec[L, S], w: Vec[L, S], t: Fraction) -> bool:
    """⟨v, w⟩ ≥ t."""
    return v.numbers(t) <= inner(v, w)


@definition
def inner_at_most(v: Vec[L, S], w: Vec[L, S], t: Fraction) -> bool:
    """⟨v, w⟩ ≤ t."""
    return inner(v, w) <= v.numbers(t)


@definition
def cosine_at_least(v: Vec[L, S], w: Vec[L, S], t: Fraction) -> bool:
    """The cosine of two nonzero binary vectors is at least t."""
    return v.numbers(t * t) <= cosine_squared(v, w) or t <= 0


@definition
def cosine_at_most(v: Vec[L, S], w: Vec[L, S], t: Fraction) -> bool:
    """The cosine of two nonzero binary vectors is at most t."""
    return cosine_squared(v, w) <= v.numbers(t * t) and t >= 0


@definition
def nonzero_binary_rows(E: Mat[N, L, S]) -> bool:
    """Every row is binary and none is zero: the promise of MSD and LSD."""
    return binary_rows(E) and all(is_nonzero(E[i]) for i in E.rows)


@claim(cases=instances("v", "w", "t", nonzero=True))
def squares_compare_cosines(v: Vec[L, R], w: Vec[L, R], t: Fraction) -> bool:
    """Comparing the squares is comparing the cosine itself with t, whatever the sign of t."""
    premise(is_binary(v) and is_binary(w))
    premise(is_nonzero(v) and is_nonzero(w))
    at_least = cosine_at_least(v, w, t) == (v.numbers(t) <= cosine(v, w))
    return at_least and cosine_at_most(v, w, t) == (cosine(v, w) <= v.numbers(t))


@claim(cases=instances("v", "w", "x", "y", "gamma", nonzero=True))
def squares_compare_ratios(
    v: Vec[L, R], w: Vec[L, R], x: Vec[L, R], y: Vec[L, R], gamma: Fraction
) -> bool:
    """A factor γ² between two squared cosines is a factor γ between the cosines."""
    premise(is_binary(v) and is_binary(w) and is_binary(x) and is_binary(y))
    premise(is_nonzero(v) and is_nonzero(w) and is_nonzero(x) and is_nonzero(y))
    premise(gamma >= 0)
    squares = cosine_squared(v, w) <= v.numbers(gamma * gamma) * cosine_squared(x, y)
    return squares == (cosine(v, w) <= v.numbers(gamma) * cosine(x, y))
