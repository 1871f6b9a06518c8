"""The five search problems, exact and γ-approximate, each as the pairs that answer it.

An approximation is meant for γ ≥ 1. A factor γ on the cosine is a factor γ² on its square.
"""

from collections.abc import Callable
from fractions import Fraction

from bowsim.algebra.vectors import inner
from bowsim.core.definition import definition
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.variables import L, N, S
from bowsim.core.vectors import Vec
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.problems.relations import orthogonal


@definition
def is_nearly_greatest(
    E: Mat[N, L, S],
    value: Callable[[Vec[L, S], Vec[L, S]], S],
    factor: Fraction,
    i: Index[N],
    j: Index[N],
) -> bool:
    """The indices differ, and the pair's value is at least the greatest over the factor."""
    bound = E.numbers(factor) * value(E[i], E[j])
    return i != j and all(a == b or value(E[a], E[b]) <= bound for a in E.rows for b in E.rows)


@definition
def is_nearly_least(
    E: Mat[N, L, S],
    value: Callable[[Vec[L, S], Vec[L, S]], S],
    factor: Fraction,
    i: Index[N],
    j: Index[N],
) -> bool:
    """The indices differ, and the pair's value is at most the least times the factor."""
    own = value(E[i], E[j])
    return i != j and all(
        a == b or own <= E.numbers(factor) * value(E[a], E[b]) for a in E.rows for b in E.rows
    )


@definition(lean="IsOVPair")
def is_ov_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The indices differ, and their rows are orthogonal."""
    return i != j and orthogonal(E[i], E[j])


@definition(lean="IsApproximateMaxIPPair")
def is_approximate_max_ip_pair(E: Mat[N, L, S], gamma: Fraction, i: Index[N], j: Index[N]) -> bool:
    """The pair's inner product is at least the greatest over γ."""
    return is_nearly_greatest(E, lambda v, w: inner(v, w), gamma, i, j)


@definition(lean="IsMaxIPPair")
def is_max_ip_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The pair has the greatest inner product."""
    return is_approximate_max_ip_pair(E, Fraction(1), i, j)


@definition(lean="IsApproximateMinIPPair")
def is_approximate_min_ip_pair(E: Mat[N, L, S], gamma: Fraction, i: Index[N], j: Index[N]) -> bool:
    """The pair's inner product is at most γ times the least."""
    return is_nearly_least(E, lambda v, w: inner(v, w), gamma, i, j)


@definition(lean="IsMinIPPair")
def is_min_ip_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The pair has the least inner product."""
    return is_approximate_min_ip_pair(E, Fraction(1), i, j)


@definition(lean="IsApproximateMSDPair")
def is_approximate_msd_pair(E: Mat[N, L, S], gamma: Fraction, i: Index[N], j: Index[N]) -> bool:
    """The pair's cosine is at least the greatest over γ."""
    return is_nearly_greatest(E, lambda v, w: cosine_squared(v, w), gamma * gamma, i, j)


@definition(lean="IsMSDPair")
def is_msd_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The pair has the greatest cosine."""
    return is_approximate_msd_pair(E, Fraction(1), i, j)


@definition(lean="IsApproximateLSDPair")
def is_approximate_lsd_pair(E: Mat[N, L, S], gamma: Fraction, i: Index[N], j: Index[N]) -> bool:
    """The pair's cosine is at most γ times the least."""
    return is_nearly_least(E, lambda v, w: cosine_squared(v, w), gamma * gamma, i, j)


@definition(lean="IsLSDPair")
def is_lsd_pair(E: Mat[N, L, S], i: Index[N], j: Index[N]) -> bool:
    """The pair has the least cosine."""
    return is_approximate_lsd_pair(E, Fraction(1), i, j)
